{{ packed_inputs(pending('waiting_inputs'), 'waiting') }}
