select
    fits.subject as place,
    'In ' || {{ series_name('fits') }} || ', no two years have enough anchor pupils. Add responses, or lower '
    || '`anchor_min_items`. Items that pupils got for their earlier answers, as in an adaptive test, do not count.'
        as message
from {{ ref('est_probability_fits') }} as fits
where fits.trend[1]['reference_year'] is null
