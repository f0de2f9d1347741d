-- depends_on: {{ ref('qa_result_gate') }}

select
    cohort_id,
    unnest(items_chosen_by_answers) as item
from {{ linked('cohorts') }}
