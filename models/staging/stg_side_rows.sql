with items as (
    select unnest(items, max_depth := 2) from {{ ref('stg_side_files') }}
),

reported as (
    select unnest(reported, max_depth := 2) from {{ ref('stg_side_files') }}
),

groups as (
    select unnest(groups, max_depth := 2) from {{ ref('stg_side_files') }}
)

select
    'items.csv' as file,
    *
from items
where item is not null
union all by name
select
    'reported.csv' as file,
    * replace (
        {% for name in ['group_type', 'group_value'] %}
            if(lower({{ name }}) <> 'all', {{ name }}, 'all') as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    )
from reported
where mean is not null and year is not null
union all by name
select
    'groups.csv' as file,
    *
from groups
where group_value is not null
