models:
  - name: est_probability_scales
    description: One row per trend scale, with a key that also changes with the anchor pupils who may be counted.

  - name: est_probability_fits
    description: One row per series and scale, with each year's two linear probability effects.
    config:
      meta: {progress: Fitting the linear probability models}

  - name: est_checked_cohorts
    description: >
      One row per trend cohort, linked or not, with what its fit statistics need. An item that is not used counts in
      no other item's rest score.

  - name: est_cohort_fits
    description: One row per trend cohort, with the fit of its items and, if it is linked, of its forms.
    config:
      meta: {progress: Checking the fit of forms and items}
