with export_values as (
    select * from {{ ref('export_values') }}
),

series_items as (
    select * from {{ ref('series_items') }}
)

select
    export_values.*,
    series_items.declared_max_score,
    series_items.max_score,
    series_items.use,
    export_values.source || ', line ' || export_values.first_line || ', item ' || export_values.own_name as place
from export_values
inner join series_items using (subject, grade, item)
where series_items.use is distinct from 'no'
