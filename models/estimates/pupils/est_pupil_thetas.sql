{{ stored_pupils(pending('est_packed_pupil_scores'), 'scores', 'thetas_at') }}
