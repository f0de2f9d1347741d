with listed as (
    select * from {{ ref('stg_side_rows') }}
    where file = 'items.csv'
),

names as (
    select
        subject,
        grade,
        own_name as name
    from {{ ref('stg_export_values') }}
    union
    select
        subject,
        grade,
        item as name
    from {{ ref('tidy_bank_items') }}
),

targets as (
    select
        same_as as name,
        count(*) as pointer_count
    from listed
    group by same_as
),

known as (
    select name from names
    union
    select item from listed
    union
    -- Two old names may be joined under a new one.
    select name from targets
    where pointer_count > 1
),

matched as (
    select
        listed.line,
        listed.item,
        listed.same_as,
        listed.same_as is not null or listed.new_from is not null
        or coalesce(listed.use != 'yes', false) as holds_decision,
        coalesce(bool_or(names.name = listed.item), false) as is_found,
        count(names.name) > 0 as is_found_in_any_case
    from listed
    left join names on lower(listed.item) = lower(names.name) and {{ applies_to('listed', 'names') }}
    group by all
)

-- A row for an item that is yet to come does no harm, unless it holds a decision that would be lost.
select
    matched.line,
    matched.item,
    matched.same_as,
    not matched.is_found and targets.name is null and (matched.is_found_in_any_case or matched.holds_decision)
        as is_unmatched,
    matched.same_as is null or known.name is not null as has_target
from matched
left join targets on matched.item = targets.name
left join known on matched.same_as = known.name
inner join {{ ref('qa_study') }} as study on study.is_all_read
