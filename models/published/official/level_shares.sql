{{ official('level_shares', labels=['base_year', 'lower_cut']) }}
