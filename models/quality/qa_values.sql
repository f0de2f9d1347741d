with export_values as (
    select * from {{ ref('stg_export_values') }}
),

series_items as (
    select * from {{ ref('stg_series_items') }}
)

select
    export_values.cohort_id,
    export_values.subject,
    export_values.grade,
    export_values.year,
    export_values.occasion,
    export_values.source,
    export_values.staged,
    export_values.own_name,
    export_values.item,
    export_values.text,
    export_values.number,
    export_values.unit,
    export_values.is_keyed,
    export_values.stated_points,
    export_values.meaning,
    export_values.score,
    export_values.max_score_text,
    export_values.response_count,
    export_values.first_line,
    series_items.declared_max_score,
    series_items.max_score,
    series_items.use,
    -- Too few to tell a pattern from chance.
    export_values.cohort_id in (select early.cohort_id from {{ ref('adm_early_cohorts') }} as early) as is_early,
    export_values.source || ', line ' || export_values.first_line || ', item ' || export_values.own_name as place
from export_values
inner join series_items using (subject, grade, item)
where series_items.use is distinct from 'no'
