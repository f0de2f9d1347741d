{{ official('scale_trends', labels=['base_year']) }}
