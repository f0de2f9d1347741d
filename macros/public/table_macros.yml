macros:
  - name: calibrate
    description: >
      Each year's mean on a linked scale, with its interval and item parameters, from a long table of responses.
      Name the columns with `pupil_id`, `year`, `item`, `score`, and optionally `max_score`, `weight`, `cluster` and
      `by`. Takes the settings that shape the scale, such as `blanks` and `drift`.
    arguments: &responses
      - {name: responses, type: relation, description: "A row for each pupil, year and item."}

  - name: percentiles
    description: >
      Each year's population percentiles on a linked scale. Takes the arguments of `calibrate`, and `percentiles`.
    arguments: *responses

  - name: probability_trend
    description: >
      The change in the share correct on anchor items since the first year, with errors clustered on pupil and item.
      Takes the arguments of `calibrate`, and `anchor_min_years` and `anchor_min_items`.
    arguments: *responses
