select unnest(anchorline_list_exports(settings), recursive := true)
from {{ ref('study_settings') }}
