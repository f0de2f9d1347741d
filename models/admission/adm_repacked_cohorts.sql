{{ packed_inputs(pending('adm_waiting_inputs'), 'waiting') }}
