unit_tests:
  - name: texts_are_classified_by_the_codes_of_their_series
    model: stg_export_values
    given:
      - input: ref('stg_export_contents')
        format: sql
        rows: |
          select 'a.csv' as file, [
              {'part': 0, 'item': 'old', 'text': text, 'max_score': null::varchar, 'response_count': 1, 'first_line': 2}
              for text in ['2,0', '9.0', 'NR', '7 (user-missing)', '8 (user-missing)', '0.5', '51']
          ] as tallies
      - input: ref('stg_export_parts')
        rows: [{file: a.csv, part: 0, subject: maths, grade: "5"}]
      - input: ref('stg_listed_items')
        rows: [{subject: maths, grade: "5", own_name: old, item: new}]
      - input: ref('stg_series')
        format: sql
        rows: |
          select 'maths' as subject, '5' as grade, [
              {'code': '9', 'meaning': 'omitted'},
              {'code': 'nr', 'meaning': 'not_reached'},
              {'code': '7', 'meaning': 'not_administered'}
          ] as codes
          union all
          select 'maths', '8', [{'code': '2', 'meaning': 'omitted'}]
    expect:
      rows:
        - {item: new, text: "2,0", meaning: score, symbol: "2"}
        - {item: new, text: "9.0", meaning: omitted, symbol: "0"}
        - {item: new, text: NR, meaning: not_reached, symbol: .}
        - {item: new, text: 7 (user-missing), meaning: not_administered, symbol: "#"}
        - {item: new, text: 8 (user-missing), meaning: user_missing, symbol: .}
        - {item: new, text: "0.5", meaning: invalid, symbol: .}
        - {item: new, text: "51", meaning: invalid, symbol: .}

  - name: a_declared_maximum_comes_before_the_highest_score
    model: stg_series_items
    given:
      - input: ref('stg_export_values')
        rows:
          - {subject: s, grade: g, item: listed, score: 1, max_score_text: "2"}
          - {subject: s, grade: g, item: stated, score: 1, max_score_text: "2"}
          - {subject: s, grade: g, item: observed, score: 3}
          - {subject: s, grade: g, item: all_wrong, score: 0}
      - input: ref('stg_listed_items')
        rows: [{subject: s, grade: g, own_name: listed, item: listed, max_score: 4}]
    expect:
      rows:
        - {item: listed, declared_max_score: 4, max_score: 4}
        - {item: stated, declared_max_score: 2, max_score: 2}
        - {item: observed, declared_max_score: null, max_score: 3}
        - {item: all_wrong, declared_max_score: null, max_score: 1}
