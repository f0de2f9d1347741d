-- The files in this folder stand in for the models of their names: in a macro nobody waits, and nothing is hidden.
select cohort_id from {{ ref('stg_cohort_inputs') }}
where false
