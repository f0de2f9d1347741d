unit_tests:
  - name: texts_are_classified_by_the_codes_of_their_series
    model: stg_export_points
    given:
      - input: ref('stg_export_contents')
        format: sql
        rows: |
          select 'a.csv' as file, [
              {'part': 0, 'item': 'old', 'text': text, 'max_score': null::varchar, 'response_count': 1, 'first_line': 2}
              for text in ['2,0', '9.0', 'NR', '7 (user-missing)', '8 (user-missing)', '0.3', '1001']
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
        - {item: new, text: "2,0", code_meaning: null, points: 2}
        - {item: new, text: "9.0", code_meaning: omitted, points: null}
        - {item: new, text: NR, code_meaning: not_reached, points: null}
        - {item: new, text: 7 (user-missing), code_meaning: not_administered, points: null}
        - {item: new, text: 8 (user-missing), code_meaning: user_missing, points: null}
        - {item: new, text: "0.3", code_meaning: null, points: null}
        - {item: new, text: "1001", code_meaning: null, points: null}
