models:
  - name: adm_early_cohorts
    description: A row for each new trend cohort that is still too small to estimate. It is in no later model.

  - name: adm_ledger
    description: One row, with the rosters and the histories as all releases so far have left them.

  - name: adm_secrets
    description: A row for each cohort that is not too early, with its roster and that roster's secret.

  - name: adm_keys
    description: Those that could be packed, with the hashes by which the roster recognises their pupils.

  - name: adm_rosters
    description: >
      A row for each trend cohort or pre/post study: everyone whom a release has counted, today's pupils included, and
      what it would show to remove those who are gone.

  - name: adm_decisions
    description: A row for each cohort, with each pupil's number on its roster and the late pupils who wait.

  - name: adm_waiting_inputs
    description: The rows of `stg_cohort_inputs` that have pupils who wait.

  - name: adm_repacked_cohorts
    description: Those cohorts, packed as if the waiting pupils had not been delivered.

  - name: adm_scored_cohorts
    description: A row for each cohort, with its admitted pupils packed form by form. Not yet judged by the input gate.
    config: {materialized: view}

  - name: adm_series
    description: "`stg_series`, with the base years and `final_through` that the admitted years imply."

  - name: adm_placed_cohorts
    description: A row for each cohort, with the scale that it belongs to. Not yet judged by the input gate.

  - name: adm_item_totals
    description: A row for each item that a cohort answered, with its weighted mean score.

unit_tests:
  - name: a_new_year_waits_until_it_can_be_estimated
    model: adm_early_cohorts
    overrides:
      macros:
        released: "(select 'released' as subject, 'g' as grade, 2021 as year)"
    given:
      - {input: ref('stg_side_files'), rows: []}
      - input: ref('stg_cohort_inputs')
        format: sql
        rows: >
          select subject || year as cohort_id, subject, 'g' as grade, year
          from unnest(['few', 'no_anchors', 'linked', 'half', 'released', 'final']) as s (subject),
          unnest([2020, 2021]) as y (year)
      - input: ref('stg_delivered_cohorts')
        format: sql
        rows: >
          select subject || year as cohort_id, if(year = 2020, 1000, pupils) as pupil_count, [{'exempt': 0, 'absent': 0}] as cells,
          [{'item': item, 'pupil_count': on_anchors} for item in ['a', 'b', 'c']] as form_items
          from (values ('few', 19, 19), ('no_anchors', 499, 99), ('linked', 100, 100), ('half', 500, 0),
          ('released', 19, 19), ('final', 20, 20)) as s (subject, pupils, on_anchors), unnest([2020, 2021]) as y (year)
      - input: ref('stg_series')
        format: sql
        rows: >
          select subject, 'g' as grade, 10 as min_group_size, if(subject = 'final', 2021, null) as final_through
          from unnest(['few', 'no_anchors', 'linked', 'half', 'released', 'final']) as s (subject)
    expect:
      rows: [{cohort_id: few2021}, {cohort_id: no_anchors2021}]
