select
    folder,
    settings,
    anchorline_code_fingerprint() as code_fingerprint,
    false as is_table_macro
from {{ source('study', 'settings') }}
