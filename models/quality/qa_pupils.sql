with cohorts as (
    select
        {{ series_name('placed') }} as series,
        coalesce(placed.year::varchar, placed.occasion) as sitting,
        placed.pupil_count,
        list_sum([cell['took_part'] + cell['exempt'] + cell['absent'] for cell in scored.cells])  -- noqa: RF02
            as listed_count,
        unnest(scored.empty_tests),  -- noqa: AL03
        scored.matches,
        settings.absent_when
    from {{ ref('adm_scored_cohorts') }} as scored
    inner join {{ ref('adm_placed_cohorts') }} as placed using (cohort_id)
    inner join {{ ref('stg_series') }} as settings using (subject, grade)
    inner join {{ ref('qa_study') }} as study on study.is_all_read
)

-- Three pupils in a thousand who score nothing move a mean by 0.1 points.
select  -- noqa: AM07
    series,
    sitting,
    all_omitted,
    all_zero,
    all_omitted >= greatest(5, 0.003 * pupil_count) as has_empty_tests,
    -- A hard test piles its pupils up towards 0, which shows in those with one and two right.
    1.5 * greatest(one_right, 1) * least(greatest((one_right + 1) / (two_right + 1), 1), 3) ** 2 as likely_zeros,
    all_zero >= greatest(10, 0.003 * pupil_count, likely_zeros + 3 * sqrt(all_zero + 3 * likely_zeros))
        as has_many_zeros
from cohorts
where absent_when is null
union all by name
select
    cohorts.series,
    cohorts.sitting,
    cohorts.listed_count,
    unnest(register.own),  -- noqa: AL03
    not register.own['is_partial'] and register.own['unmatched_count'] > 0.1 * cohorts.listed_count as lacks_many
from cohorts
cross join unnest(cohorts.matches) as register (own)
