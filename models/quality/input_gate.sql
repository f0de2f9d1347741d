-- depends_on: {{ ref('export_files') }}
{{ gate('input', [
    'input_study', 'input_problems', 'input_texts', 'input_items', 'input_columns', 'input_maxima', 'input_copies',
    'input_listed_items', 'input_links', 'input_year_pairs', 'input_spellings'
]) }}
