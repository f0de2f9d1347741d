select
    subject,
    grade,
    item,
    max_score,
    use,
    new_from,
    testlet,
    factors
from {{ ref('series_items') }}
