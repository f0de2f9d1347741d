{{ config(pre_hook=["{{ anchorline.refuse_replaced_models() }}", "{{ anchorline.copy_response_table() }}"]) }}

select
    unnest(
        anchorline_list_exports(settings, {{ 'true' if var('anchorline_responses', '') else 'false' }}),
        recursive := true
    )
from {{ ref('study_settings') }}
