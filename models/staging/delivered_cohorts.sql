{{ packed_inputs(pending('cohort_inputs')) }}
