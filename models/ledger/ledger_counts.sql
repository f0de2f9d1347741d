select
    cohort_id,
    name,
    pupil_count
from {{ ref('sdc_earlier_counts') }}
union
select
    cohort_id,
    name,
    pupil_count
from {{ ref('sdc_counted_sets') }}
where not is_hidden
