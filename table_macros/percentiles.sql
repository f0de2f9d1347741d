select * from {{ ref('est_percentile_trends') }}
