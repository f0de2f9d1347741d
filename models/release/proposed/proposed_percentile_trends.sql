-- noqa: disable=AM04
select
    draft.*,
    groups.is_hidden
    or (draft.status = 'published' and {{ has_few_beyond('draft.percentile', 'groups.pupil_count') }}) as is_hidden,
    groups.is_provisional
from {{ ref('draft_percentile_trends') }} as draft
inner join {{ ref('reported_groups') }} as groups using (cohort_id, group_type, group_value)
