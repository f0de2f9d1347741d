{{ official('scale_changes', labels=['base_year'], years=['from_year', 'to_year']) }}
