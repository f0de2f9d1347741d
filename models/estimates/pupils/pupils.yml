models:
  - name: est_packed_pupil_scores
    description: Private. One row per linked cohort, with each pupil's scores in theta, in the order of `tidy_packed_cohorts`.
    config:
      meta: {progress: Scoring pupils}

  - name: est_pupil_thetas
    description: Private. The same, with a row for each pupil.

  - name: pupil_scores
    description: Private. One row per pupil who took part in a linked year.
    config: {materialized: view}
    columns:
      - {name: labels, description: The pupil's value of each group column.}
      - name: score
        description: >
          Warm's weighted likelihood estimate, in scale points. Null for a pupil who answered only excluded items.
      - {name: standard_error, description: From the information of the items that the pupil answered.}
      - {name: eap, description: "The posterior mean in scale points, which is shrunk towards the cohort's mean."}
      - {name: level, description: "The level of `score`, from 1. A score on a cut is in the higher level."}

  - name: est_group_score_summaries
    description: Private, and not yet suppressed. One row per linked cohort and group, summarising pupils' own scores.

  - name: est_packed_plausible_values
    description: Private. One row per linked cohort that asks for `plausible_values`, with the draws in scale points, pupil by pupil.

  - name: plausible_values
    description: >
      Private. One row per pupil of the series that ask for `plausible_values`, with the columns pv1, pv2 ... in scale
      points, replicate1, replicate2 ... if there are replicate weights, and one for each group column.
    config: {materialized: view}
