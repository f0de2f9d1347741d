models:
  - name: stg_study
    description: One row. `settings` is anchorline.yml as JSON, validated and with its defaults filled in.

  - name: stg_export_listing
    description: >
      A row for each file under exports/. `input_key` stands while the file's size and times and the settings that
      shape reading do, so an unchanged file is not opened.

  - name: stg_export_contents
    description: >
      A row for each file: its parts, a count of each text in each item, and the problems found in reading it.
      The pupils themselves are staged in work/staged/.
    config: {meta: {progress: Reading the exports}}

  - name: stg_export_parts
    description: A row for each cohort in each file, or in each sheet of a workbook.

  - name: stg_export_files
    description: A row for each file that was read, with its SHA-256. Paths start at the study folder.

  - name: stg_series
    description: >
      A row for each series, with its own settings. `host_grades` is where `scale_grade` leads, step by step, and
      `scale_grade` the last of them, whose base years, scale mean and scale SD the series has.

  - name: stg_side_files
    description: One row, with the rows of items.csv, reported.csv and the item banks, and the problems found in them.

  - name: stg_listed_items
    description: A row for each series and each name that items.csv lists for it. `item` is where `same_as` leads.

  - name: stg_export_values
    description: >
      A row for each distinct text of each item in each part, blanks aside: what it means, its score, and the `symbol`
      that stands for it when the cohort is packed.

  - name: stg_series_items
    description: A row for each item of each series. `declared_max_score` is null when no file states one.

  - name: stg_cohort_inputs
    description: A row for each cohort, with what packing it needs. `input_key` is a hash of all that.

  - name: stg_delivered_cohorts
    description: A row for each cohort, with everyone in its files packed form by form, admitted or not.
    config: {meta: {progress: Scoring the responses}}
