{{ official('group_gaps', labels=['base_year', 'compared_with']) }}
