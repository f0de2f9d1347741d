select * from {{ ref('stg_delivered_cohorts') }}
