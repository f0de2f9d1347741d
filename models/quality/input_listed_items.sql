with listed as (
    select unnest(items, max_depth := 2) from {{ ref('side_files') }}
    where (select is_all_read from {{ ref('input_study') }})
),

names as (
    select distinct
        subject,
        grade,
        own_name as name
    from {{ ref('export_values') }}
    union
    select
        subject,
        grade,
        item as name
    from {{ ref('bank_items') }}
),

matched as (
    select
        listed.line,
        listed.item,
        listed.same_as,
        listed.use,
        coalesce(bool_or(names.name = listed.item), false) as is_found,
        count(names.name) > 0 as is_found_in_any_case
    from listed
    left join names on lower(listed.item) = lower(names.name) and {{ applies_to('listed', 'names') }}
    group by all
)

-- A row for an item that is yet to come does no harm, unless it holds a decision that would be lost.
select
    line,
    item,
    same_as,
    not is_found and (is_found_in_any_case or same_as is not null or coalesce(use != 'yes', false))
    and item not in (select same_as from listed where same_as is not null) as is_unmatched,
    same_as is null
    or same_as in (select name from names)
    or same_as in (select item from listed)
    or count(*) over (partition by same_as) > 1 as has_target
from matched
