-- depends_on: {{ ref('stg_export_files') }}
{{ gate('input', [
    'qa_study', 'qa_problems', 'qa_texts', 'qa_items', 'qa_columns', 'qa_maxima', 'qa_copies',
    'qa_listed_items', 'qa_links', 'qa_year_pairs', 'qa_spellings'
]) }}
