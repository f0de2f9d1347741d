models:
  - name: sdc_group_members
    description: One row per cohort and group, with today's cells and count.

  - name: sdc_earlier_counts
    description: One row per size at which a release has shown a set whose members the ledger does not store.

  - name: sdc_protected_cohorts
    description: >
      One row per trend cohort: which groups may be shown, the `members` that they are shown with, and the `histories`
      that the ledger then holds.
    config:
      meta: {progress: Protecting small groups}

  - name: sdc_reported_groups
    description: >
      One row per trend cohort and group, with whether it `is_hidden` in every published table. `pupil_count` is of the
      members that it is estimated on. `exempt` and `absent` are null where they must be hidden.

  - name: sdc_protected_pools
    description: One row per series that pools hidden years, with the pooled figures that are hidden in turn.

  - name: sdc_protected_gains
    description: One row per pre/post study, with its groups of paired pupils and the ids of those that are hidden.

  - name: sdc_protected_forms
    description: One row per trend cohort, with the forms that are hidden and the anchor pupils who may be counted.

  - name: sdc_counted_sets
    description: >
      One row per trend cohort and item, and for the pupils outside the anchor pupils, with whether figures on just that
      set would isolate a few.

  - name: sdc_protected_bins
    description: One row per pre/post study and variable, with the bin that each pupil is shown in.

  - name: sdc_hidden_levels
    description: >
      One row per shown group whose level shares are hidden, because they would place nearly everyone in it, or give
      away shares that do or did.

  - name: sdc_standing_cohorts
    description: One row per final cohort whose groups' figures, from format 1, may be stale, and stay until a revision.

unit_tests:
  - name: a_set_is_hidden_while_it_is_a_few_from_nothing_or_from_any_released_size
    model: sdc_counted_sets
    given:
      - input: ref('est_trend_cohorts')
        rows: [{cohort_id: c, subject: s, grade: g, year: 2020, min_group_size: 10}]
      - input: ref('tidy_cohort_items')
        rows:
          - {cohort_id: c, item: few, pupil_count: 9}
          - {cohort_id: c, item: same, pupil_count: 100}
          - {cohort_id: c, item: nine_more, pupil_count: 109}
          - {cohort_id: c, item: ten_more, pupil_count: 110}
          - {cohort_id: c, item: near_an_older_one, pupil_count: 51}
      - input: ref('sdc_earlier_counts')
        format: sql
        rows: >
          select 'c' as cohort_id, json_array('item', item)::varchar as name, unnest([50, 100]) as pupil_count
          from unnest(['same', 'nine_more', 'ten_more', 'near_an_older_one']) as items (item)
      - input: ref('est_probability_fits')
        format: sql
        rows: >
          select 's' as subject, 'g' as grade, [{'year': 2020, 'pupil_count': 50, 'left_out_count': 3}] as trend,
          [{'year': 2020, 'other_pupil_count': 0}] as representativeness
    expect:
      rows:
        - {name: '["item","few"]', is_hidden: true}
        - {name: '["item","same"]', is_hidden: false}
        - {name: '["item","nine_more"]', is_hidden: true}
        - {name: '["item","ten_more"]', is_hidden: false}
        - {name: '["item","near_an_older_one"]', is_hidden: true}
        - {name: '["left out of the anchor pupils"]', is_hidden: true}
        - {name: '["compared with the anchor pupils"]', is_hidden: false}

  - name: a_small_form_takes_a_large_one_with_it
    model: sdc_protected_forms
    overrides:
      macros: &no_ledger
        earlier_histories: "(select '' as cohort_id, null::varchar as made_from, null as histories)"
    given:
      - input: ref('est_trend_cohorts')
        rows: [{cohort_id: c, pupil_count: 64}]
      - input: ref('anchor_pupils')
        rows: []
      - &sixty_four_pupils
        input: ref('adm_scored_cohorts')
        format: sql
        rows: >
          select 'c' as cohort_id, null::struct(stored_cells varchar) as cell_ids, {'stored_roll': anchorline_store([{
            'row': n::int, 'role': 0::tinyint, 'cell_id': (n >= 40)::int + (n >= 60)::int,
            'form_number': 1 + (n >= 40)::int + (n >= 60)::int, 'source': 0, 'weight': 1::double
          } for n in range(64)])} as roll
      - &all_admitted
        input: ref('adm_decisions')
        format: sql
        rows: >
          select 'c' as cohort_id,
          {'stored_people': anchorline_store([{'number': n::int, 'unrecorded_since': 0} for n in range(64)])} as people,
          {'minimum': 10, 'struck_out': []::int[]} as rules
    expect:
      rows: [{hidden_forms: "[2, 3]"}]

  - name: a_small_town_takes_the_next_smallest_with_it
    model: sdc_protected_cohorts
    overrides:
      macros:
        <<: *no_ledger
        released: >
          (select '' as subject, '' as grade, 0 as year, '' as group_type, '' as group_value, 0 as pupil_count,
          0 as exempt, 0 as absent)
    given:
      - *sixty_four_pupils
      - *all_admitted
      - input: ref('cohorts')
        rows: [{cohort_id: c, subject: s, grade: g, year: 2020, pupil_count: 64, input_key: key}]
      - input: ref('adm_series')
        rows: [{subject: s, grade: g, min_group_size: 10}]
      - input: ref('rel_plan')
        rows: [{is_unrecorded: false}]
      - input: ref('sdc_earlier_counts')
        rows: []
      - input: ref('sdc_group_members')
        format: sql
        rows: >
          select 'c' as cohort_id, * from (values ('all', 'all', [0, 1, 2], 64), ('town', 'North', [0], 40),
          ('town', 'Valley', [1], 20), ('town', 'Islet', [2], 4)) as members (group_type, group_value, cell_ids, pupil_count)
    expect:
      rows:
        - groups: >-
            [(all, all, false, false, 0, 64, 0, 0), (town, Islet, true, false, -1, 4, null, null),
            (town, North, false, false, 1, 40, 0, 0), (town, Valley, true, false, -1, 20, null, null)]

  - name: a_release_that_is_not_in_the_ledger_leaves_its_counts_and_what_it_hid
    model: sdc_earlier_counts
    overrides:
      macros:
        remembered: "(select 'c' as cohort_id, 'older' as name, 1 as pupil_count)"
        released: >
          (select 's' as subject, 'g' as grade, 2020 as year, 'town' as group_type, 'q1' as item, 10 as min_group_size,
          unnest(['North', 'Valley']) as group_value, unnest([40, null]) as pupil_count,
          unnest(['published', 'suppressed']) as status)
    given:
      - input: ref('rel_plan')
        rows: [{is_unrecorded: true}]
      - input: ref('cohorts')
        rows: [{cohort_id: c, subject: s, grade: g, year: 2020}]
      - input: ref('sdc_group_members')
        rows:
          - {cohort_id: c, group_type: town, group_value: North, pupil_count: 41}
          - {cohort_id: c, group_type: town, group_value: Valley, pupil_count: 20}
    expect:
      rows:
        - {name: older, pupil_count: 1}
        - {name: '["group","town","North"]', pupil_count: 40}
        - {name: '["item","q1"]', pupil_count: 40}
        - {name: '["hidden group","town","Valley",10]', pupil_count: 20}

  - name: a_year_released_as_final_stays_final
    model: sdc_reported_groups
    overrides:
      macros:
        released: "(select 's' as subject, 'g' as grade, 2020 as year, 'all' as group_type, false as is_provisional)"
    given:
      - input: ref('sdc_protected_cohorts')
        format: sql
        rows: select unnest(['a', 'b']) as cohort_id, [{'group_type':'all'}] as groups
      - input: ref('cohorts')
        rows:
          - {cohort_id: a, subject: s, grade: g, year: 2020, is_provisional: true}
          - {cohort_id: b, subject: s, grade: g, year: 2021, is_provisional: true}
      - input: ref('adm_series')
        rows: [{subject: s, grade: g}]
    expect:
      rows: [{year: 2020, is_provisional: false}, {year: 2021, is_provisional: true}]

  - name: stale_figures_stand_until_the_minimum_is_raised
    model: sdc_standing_cohorts
    overrides:
      macros:
        remembered: "(select unnest(['remembered', 'raised']) as cohort_id, 10 as min_group_size)"
        released: >
          (select subject, 'g' as grade, 2020 as year, 10 as min_group_size, subject <> 'sound' as is_kept,
          subject = 'provisional' as is_provisional from unnest(['kept', 'sound', 'provisional']) as s (subject))
    given:
      - input: ref('rel_plan')
        rows: [{is_unrecorded: true}]
      - input: ref('sdc_reported_groups')
        rows: []
      - input: ref('cohorts')
        format: sql
        rows: >
          select subject as cohort_id, subject, 'g' as grade, 2020 as year
          from unnest(['kept', 'sound', 'provisional', 'remembered', 'raised']) as s (subject)
      - input: ref('adm_series')
        format: sql
        rows: >
          select subject, 'g' as grade, if(subject = 'raised', 20, 10) as min_group_size
          from unnest(['kept', 'sound', 'provisional', 'remembered', 'raised']) as s (subject)
    expect:
      rows: [{cohort_id: kept}, {cohort_id: remembered}]
