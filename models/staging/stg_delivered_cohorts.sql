{{ packed_inputs(pending('stg_cohort_inputs')) }}
