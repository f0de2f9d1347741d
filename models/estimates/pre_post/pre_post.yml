models:
  - name: est_pre_post_items
    description: >
      A row for each item of each occasion, with whether it is calibrated. A pre-test item and a post-test item that
      have the same `link` are an anchor.
  - name: est_pre_post_pupils
    description: The rows of tidy_cohort_pupils that belong to a pre/post study, without unpacking any other.
  - name: est_pre_post_fits
    description: A row for each pre/post study, with all of its equating in one value.
  - name: est_pre_post_occasions
    description: A row for each occasion of a pre/post study. Its results are null when it has too few pupils.
  - name: est_pre_post_fitted_items
    description: pre_post_items with each item's estimates, and the decision on it if it is an anchor.
  - name: est_pre_post_anchors
    description: A row for each pair of items that could link a pre-test and a post-test.
  - name: qa_pre_post_gate
    description: A row for each reason to refuse a pre/post study.
    data_tests: [gate_passes]
  - name: pupil_gains
    description: >
      Private. A row for each pupil of a pre/post study, with raw score, theta and its error on each occasion, and the
      gains. A pupil who was measured once is not paired, and has no gain. The error of a gain leaves out the link's.
  - name: est_binned_pupils
    description: One row per pupil and variable of `pre_post_bins`, with the bin that today's data put the pupil in.

  - name: est_described_pupils
    description: A row for each pupil and occasion that published summaries of that occasion may count.

unit_tests:
  - name: anchors_come_from_names_and_then_from_factors
    model: est_pre_post_items
    given:
      - input: ref('cohorts')
        rows:
          - {cohort_id: a, scale_id: s, subject: x, grade: all, occasion: pre}
          - {cohort_id: b, scale_id: s, subject: x, grade: all, occasion: post}
      - input: ref('adm_series')
        format: sql
        rows: |
          select 'x' as subject, 'all' as grade, true as anchors_from_factors, ['steps'] as complexity_factors,
              'free' as drift, 10 as min_group_size
      - input: ref('items')
        format: sql
        rows: |
          select 'x' as subject, 'all' as grade, item, 1 as max_score, use, map {'steps': steps} as factors
          from (values
              ('both', null, '1'), ('apart', 'unlinked', '1'), ('rare', null, '1'), ('off', 'no', '1'),
              ('a1', null, '1'), ('a2', null, '1'), ('b1', null, '1'), ('a3', null, null), ('b3', null, null)
          ) as listed (item, use, steps)
      - input: ref('tidy_cohort_items')
        format: csv
        rows: |
          cohort_id,item,pupil_count
          a,both,10
          b,both,10
          a,apart,10
          b,apart,10
          a,rare,9
          b,off,10
          a,a1,10
          a,a2,10
          b,b1,10
          a,a3,10
          b,b3,10
    expect:
      format: csv
      rows: |
        occasion,item,status,link
        pre,both,used,anchor both
        post,both,used,anchor both
        pre,apart,used,pre apart
        post,apart,used,post apart
        pre,rare,suppressed,pre rare
        post,off,excluded,post off
        pre,a1,used,anchor b1
        pre,a2,used,pre a2
        post,b1,used,anchor b1
        pre,a3,used,pre a3
        post,b3,used,post b3
