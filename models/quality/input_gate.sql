-- depends_on: {{ ref('export_files') }}
{{ gate('input', ['input_problems']) }}
