with reported as (
    select * from {{ ref('tidy_reported_means') }}
),

compared as (
    select
        reported.*,
        trends.base_year,
        trends.estimate,
        trends.standard_error,
        gaps.compared_with,
        gaps.estimate as gap,
        gaps.standard_error as gap_standard_error,
        coalesce(trends.status, 'no_responses') as status
    from reported
    left join {{ ref('scale_trends') }} as trends using (subject, grade, year, group_type, group_value)
    left join {{ ref('group_gaps') }} as gaps using (subject, grade, year, group_type, group_value)
),

-- A group that is hidden here stays hidden, whatever was reported of it elsewhere.
shown as (
    select * replace (if(status = 'suppressed', null, mean) as mean) from compared
)

select
    own.subject,
    own.grade,
    own.year,
    own.group_type,
    own.group_value,
    own.base_year,
    own.estimate,
    own.standard_error,
    own.mean as reported_mean,
    own.estimate - own.mean as difference,
    own.compared_with,
    own.gap,
    own.gap_standard_error,
    own.mean - other.mean as reported_gap,
    own.status
from shown as own
left join shown as other
    on
        own.subject = other.subject and own.grade = other.grade and own.year = other.year
        and other.group_type = if(own.compared_with = 'all', 'all', own.group_type)
        and own.compared_with = other.group_value
