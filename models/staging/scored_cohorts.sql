with new_cohorts as materialized (
    select
        new_inputs.*,
        study_settings.settings
    from {{ pending('cohort_inputs') }} as new_inputs
    cross join {{ ref('study_settings') }} as study_settings
),

-- In batches, since a UDF's results are held in several copies until its call returns.
packed as (
    {% for batch in range(8) %}
        select
            cohort_id,
            input_key,
            anchorline_pack_cohort(settings, subject, grade, parts, symbols) as cohort
        from new_cohorts
        where hash(cohort_id) % 8 = {{ batch }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    cohort_id,
    input_key,
    unnest(cohort)  -- noqa: AL03
from packed
