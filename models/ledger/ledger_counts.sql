select
    cohort_id,
    name,
    pupil_count
from {{ ref('earlier_counts') }}
union
select
    cohort_id,
    name,
    pupil_count
from {{ ref('counted_sets') }}
where not is_hidden
