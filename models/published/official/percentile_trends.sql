{{ official('percentile_trends', labels=['base_year']) }}
