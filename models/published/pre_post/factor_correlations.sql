-- depends_on: {{ ref('qa_pre_post_gate') }}

with items as (
    select * from {{ ref('est_pre_post_fitted_items') }}
),

-- Held anchors would be equally hard by construction, so each occasion's own difficulties are shifted instead.
shifted as (
    select
        subject,
        grade,
        factors,
        separate_measure + coalesce(
            avg(measure - separate_measure) filter (where decision = 'kept') over (partition by scale_id, occasion), 0
        ) as difficulty
    from items
),

factor_values as (
    select
        shifted.subject,
        shifted.grade,
        named.factor,
        shifted.difficulty,
        shifted.factors[named.factor] as label,
        try_cast(shifted.factors[named.factor] as double) as amount
    from shifted
    inner join {{ ref('adm_series') }} as settings
        on shifted.subject = settings.subject and shifted.grade = settings.grade
    cross join unnest(settings.complexity_factors) as named (factor)
),

summaries as (
    select
        subject,
        grade,
        factor,
        count(*) filter (where label is not null and difficulty is not null) as item_count,
        count(label) = count(*) filter (where isfinite(amount)) as is_numeric,
        corr(amount, difficulty order by difficulty, amount) filter (where isfinite(amount)) as r
    from factor_values
    group by all
),

judged as (
    select
        *,
        case
            when not is_numeric then 'not_numeric'
            when item_count < 3 then 'too_few_items'
            when not coalesce(isfinite(r), false) then 'no_variation'
            else 'published'
        end as status,
        r * sqrt(greatest(item_count - 2, 0) / greatest(1 - r ** 2, 0)) as t
    from summaries
)

select
    subject,
    grade,
    factor,
    item_count::integer as item_count,
    if(status = 'published', r, null) as correlation,
    if(status = 'published', anchorline_t_p_value(t, item_count - 2), null) as p_value,
    status
from judged
