# The profiles are the models of the same names in models/quality, or parts of qa_input_gate.
checks:
  - profile: qa_study
    expectation: expect_column_values_to_be_between
    arguments: {column: export_count, min_value: 1}
    message: The study is empty. Put the response files in its folder exports.

  - profile: qa_problems
    expectation: expect_column_values_to_be_null
    arguments: {column: message}
    message: "{message}"

  - profile: side_rows
    expectation: expect_column_values_to_be_null
    arguments: {column: earlier_line}
    message: "{file}, line {line}: {name!r} is also on line {earlier_line}, for the same pupils. Keep one row."

  - profile: side_rows
    expectation: expect_column_values_to_be_in_set
    arguments: {column: has_whole_group, value_set: [true]}
    message: >
      {file}, line {line}: the group_value does not go with its group_type. Fill in both, or neither for the whole
      cohort.

  - profile: pre_post_parts
    expectation: expect_column_values_to_be_in_set
    arguments: {column: has_ids, value_set: [true]}
    message: "{source} has no pupil_id column, which pairs a pupil's two tests. Name yours under `columns`."

  - profile: pre_post_parts
    expectation: expect_column_values_to_be_null
    arguments: {column: other_year}
    message: >
      {source}: there are {occasion}-tests from both {other_year} and {stated_year}. Give each year's study a subject of
      its own, or list the year column under `ignore` to pool them.

  - profile: pre_post_parts
    expectation: expect_column_values_to_be_in_set
    arguments: {column: occasion, value_set: [pre, post]}
    message: "{source} has a third occasion, {occasion}. Keep two, or give each pair of them a subject of its own."

  - profile: stale_codes
    expectation: expect_column_values_to_be_null
    arguments: {column: year}
    message: >
      groups.csv, line {line}: {group_value} became {becomes} in {from_year}, but pupils have that code in {year}.
      Correct the year or the exports. If the code was given out again, add a row with its new label.

  - profile: group_types
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_known, value_set: [true]}
    message: >
      groups.csv, line {line}: the study has no groups by {group_type}. Name a column that is under `groups` in
      anchorline.yml.

  - profile: group_columns
    expectation: expect_column_values_to_be_in_set
    arguments: {column: names_pupils, value_set: [false]}
    message: >
      {source}, column {group_column}: {example!r} is the label of hardly more than one pupil, like the rest of this
      column. Move it to `ignore`.

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [not_an_item]}
    message: >
      {place}: {text!r} is not a score, and nor is anything else in this column. If it holds answers, give the item's
      `key` in items.csv. If it is not an item, list it under `groups` or `ignore` in anchorline.yml.

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [invalid]}
    message: >
      {place}: {text!r} is not a score (cells like it: {cell_count:,}). Scores run from 0 in even steps, to the limit of
      50 steps, and a stray half point counts as a slip. Correct it, declare it under `codes` in anchorline.yml, give
      the item's `key` in items.csv, or list a column that is not an item under `ignore`.

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [user_missing]}
    message: >
      {place}: {text} has no meaning yet (cells like it: {cell_count:,}). Declare it under `codes` in anchorline.yml, as
      omitted, not_reached or not_administered.

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [code_or_score]}
    message: >
      {place}: {text} is the code for {meaning}, but could be a score, since the item goes up to {max_score}. Declare
      any higher codes too, or give the files a code that no score can have.

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [over_maximum]}
    message: >
      {place}: {text} is above the item's max_score of {max_score} (cells like it: {cell_count:,}). Correct one of them,
      or declare {text} under `codes` in anchorline.yml.

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [invalid_maximum]}
    message: "{place}: the max_score {max_score_text!r} is not a number of points. Correct it."

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [high_maximum]}
    message: "{place}: the max_score {max_score} is past the limit of 50 steps. Correct it, or score the item more coarsely."

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [number_among_letters]}
    message: >
      {place}: {text} is a number, but the item's `key` is a letter. Declare it under `codes` in anchorline.yml, or
      write the key as the file stores its answers. In an SPSS or Stata file that is the value, not its label.

  - profile: qa_columns
    expectation: expect_column_values_to_be_in_set
    arguments: {column: lacks_key, value_set: [false]}
    message: >
      {place}: this item has no `key`, but its values are like the other items' options. Give its key in items.csv, or
      its max_score if these are scores.

  - profile: qa_texts
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: verdict, value_set: [key_unused]}
    message: >
      {place}: none of {cell_count:,} answers, such as {text!r}, is the item's `key` in items.csv. Write the key as the
      file does, with | between several right answers, or set the item's `use` to no.

  - profile: qa_items
    expectation: expect_column_values_to_be_between
    arguments: {column: unused_below, max_value: 1}
    message: >
      {place}: {score} looks like an undeclared code, since the {unused_below} scores below it are never used (cells
      like it: {cell_count:,}). Declare it under `codes` in anchorline.yml, give the item's max_score in items.csv, or
      list a column that is not an item under `ignore`.

  - profile: qa_items
    expectation: expect_column_values_to_be_between
    arguments: {column: highest_score, max_value: 20}
    message: >
      {highest_place}: {highest_score} is high for a score. If this is an item, give its max_score in items.csv. If not,
      list it under `groups` or `ignore` in anchorline.yml.

  - profile: qa_items
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_like_background, value_set: [false]}
    message: >
      {highest_place}: this looks like background, since it has only two values, and a name unlike the items'. List the
      column under `groups` or `ignore` in anchorline.yml, or set its `use` in items.csv: yes if it is an item, no if
      not.

  - profile: qa_columns
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_like_options, value_set: [false]}
    message: >
      {place}: the values run from {lowest_score} to {highest_score} with no 0, like answer options and not scores. Give
      the item's `key` or max_score in items.csv, or list a column that is not an item under `ignore`.

  - profile: qa_columns
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_total, value_set: [false]}
    message: "{place}: this column is the total of the others, not an item. List it under `ignore` in anchorline.yml."

  - profile: qa_columns
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_like_maximum, value_set: [false]}
    message: >
      {place}: every pupil has the same value here, as in many other columns. If they hold the items' maximum scores,
      list them under `ignore` in anchorline.yml. If they are items that all got right, set their `use` to no in
      items.csv.

  - profile: qa_patterns
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_like_options, value_set: [false]}
    message: >
      In {series}, {item_count} items of {sitting} ({examples}) hold answer options and not scores: the ablest pupils
      have a value in the middle ({source}). Give each item's `key` in items.csv, or its max_score if these are scores.

  - profile: qa_patterns
    expectation: expect_column_values_to_be_null
    arguments: {column: twin}
    message: >
      In {series}, {item} repeats {twin} for every pupil in {sitting}, so one item would count twice. List one of them
      under `ignore` in anchorline.yml or, if they are two items, set `use` to yes for both in items.csv.

  - profile: qa_booklets
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_unlike_others, value_set: [false]}
    message: >
      In {series}, {booklet} in {sitting} looks scored with the wrong key, or its columns are out of order: items that
      are easy for other pupils are hard there ({examples} ...). Score it again. If its items are other ones, give them
      other names.

  - profile: qa_pupils
    expectation: expect_column_values_to_be_in_set
    arguments: {column: has_empty_tests, value_set: [false]}
    message: >
      In {series}, {all_omitted:,} pupils of {sitting} have omitted every item, or given one answer throughout that is
      never right, and would count as all wrong. In anchorline.yml, set `absent_when: omitted` if they were absent, or
      `absent_when: never` if they sat the test.

  - profile: qa_pupils
    expectation: expect_column_values_to_be_in_set
    arguments: {column: has_many_zeros, value_set: [false]}
    message: >
      In {series}, {all_zero:,} pupils of {sitting} have 0 on every item, while hardly any have one or two right. In
      anchorline.yml, set `absent_when: zero` if they were absent, or `absent_when: never` if they sat the test.

  - profile: qa_pupils
    expectation: expect_column_values_to_be_in_set
    arguments: {column: lacks_many, value_set: [false]}
    message: >
      In {series}, {unmatched_count:,} of the {listed_count:,} pupils of {sitting} have no row in {file} by {columns},
      such as {example!r}. Add their rows, write the values alike in both files (leading zeros too), or give the
      register `partial: true`.

  - profile: qa_maxima
    expectation: expect_column_values_to_be_in_set
    arguments: {column: has_changed, value_set: [false]}
    message: >
      {place}: this anchor's maximum score is {higher_score:g} in {higher_sitting} but {lower_score:g} in
      {lower_sitting}. Score it alike, or set its `use` to unlinked in items.csv. If the maximum has not changed, give
      one max_score there.

  - profile: qa_copies
    expectation: expect_column_values_to_be_null
    arguments: {column: copy_of}
    message: "{source} holds the same responses as {copy_of}: one export is there twice. Remove the duplicate."

  - profile: qa_listed_items
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_unmatched, value_set: [false]}
    message: >
      items.csv, line {line}: no export has an item {item!r} in that series. Spell it as the exports do, letter case
      included, or remove the row.

  - profile: qa_listed_items
    expectation: expect_column_values_to_be_in_set
    arguments: {column: has_target, value_set: [true]}
    message: "items.csv, line {line}, column same_as: no export has an item {same_as!r}. Spell it as the exports do."

  - profile: qa_links
    expectation: expect_column_values_to_be_between
    arguments: {column: item_count, min_value: 3}
    message: >
      In {series}, {sitting} has too few items to identify a scale: {item_count} with scores, where 3 are needed
      ({source}). Check that the file holds the scores, and `use` in items.csv.

  - profile: qa_links
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_own_host, value_set: [false]}
    message: >
      In {series}, `scale_grade` leads round in a circle. In anchorline.yml, take it off the grade that is to set the
      scale.

  - profile: qa_links
    expectation: expect_column_values_to_be_in_set
    arguments: {column: has_base, value_set: [true]}
    message: >
      In {series}, the scale starts in {base_year}, but no export sets it that year{for_grade}. Add that year's files,
      or correct `base_year` or `scale_grade` in anchorline.yml (under `series`, if it is for this series only).

  - profile: qa_links
    expectation: expect_column_values_to_be_between
    arguments: {column: anchor_count, min_value: 3}
    message: >
      In {series}, {sitting} is not linked: it shares {anchor_count} anchor items with {linked_to}, where 3 are needed
      ({source}). Give anchors the same names, join them with `same_as` in items.csv, or start a new scale by adding
      {sitting} to `base_year`.

  - profile: qa_year_pairs
    expectation: expect_column_values_to_be_between
    arguments: {column: correlation, min_value: 0.4}
    message: >
      In {series}, the {anchor_count} items that {year} shares with {other_year} ({examples} ...) look like new items
      under old names: their difficulties correlate {correlation:.2f}, and anchors need 0.4. Linking on them would force
      a flat trend. Give new items new names, or set their `use` to unlinked in items.csv.

  - profile: qa_spellings
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_meant, value_set: [true]}
    message: >
      {place}: {one!r} and {other!r} differ only in {difference}, and would be two {kind}. Write them alike everywhere,
      or plainly apart.
