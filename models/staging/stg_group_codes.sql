select
    line,
    group_type,
    group_value,
    label,
    {{ plain_code('group_type') }} as type_code,
    {{ plain_code('group_value') }} as code,
    nullif({{ plain_code('becomes') }}, code) as new_code,
    if(new_code is not null, becomes, null) as becomes,
    if(new_code is not null, year, null) as from_year
from {{ ref('stg_side_rows') }}
where file = 'groups.csv'
