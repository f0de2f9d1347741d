select
    subject,
    grade,
    item,
    max_score,
    use,
    testlet,
    factors
from {{ ref('series_items') }}
