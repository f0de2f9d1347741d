models:
  - name: protected_groups
    description: >
      One row per trend cohort and group: what the counts of this build and of the last release allow to be shown.
      `exempt` and `absent` are null where they must be hidden.
    config:
      meta: {progress: Protecting small groups}

  - name: reported_groups
    description: >
      One row per trend cohort and group, with the `treatment` that every published table must give it: `published`,
      `suppressed`, or `kept` at its figures in the last release. The counts are those that may be shown, and `shift`
      is a kept group's released mean less its present one.

  - name: reported_levels
    description: >
      One row per trend cohort and group, with the `treatment` of its level shares in every published table. They are
      also suppressed when they would place nearly everyone in the group, or give away shares that do.
