models:
  - name: group_cells
    description: >
      One row per cohort, reported group and cell in it. The whole cohort is the group `all`, `all`. A crossed group is
      named like `gender | municipality`, `girl | Oslo`. Pupils with no value are the group `(blank)`, or belong to
      the column's largest group when they are fewer than `min_group_size`.

  - name: cohort_groups
    description: >
      One row per cohort and reported group, with its true counts. `status` says only whether the group is large enough
      to be worth estimating; `reported_groups` says whether it may be shown.
