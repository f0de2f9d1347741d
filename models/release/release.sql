-- Every model under models/published is listed here, so that the release comes last.
-- depends_on: {{ ref('anchor_drift') }}
-- depends_on: {{ ref('anchor_item_trends') }}
-- depends_on: {{ ref('anchor_representativeness') }}
-- depends_on: {{ ref('anchor_sensitivity') }}
-- depends_on: {{ ref('calibrations') }}
-- depends_on: {{ ref('change_summary') }}
-- depends_on: {{ ref('factor_correlations') }}
-- depends_on: {{ ref('group_gaps') }}
-- depends_on: {{ ref('item_parameters') }}
-- depends_on: {{ ref('item_statistics') }}
-- depends_on: {{ ref('level_shares') }}
-- depends_on: {{ ref('method_comparison') }}
-- depends_on: {{ ref('model_choices') }}
-- depends_on: {{ ref('model_fit') }}
-- depends_on: {{ ref('participation') }}
-- depends_on: {{ ref('percentile_trends') }}
-- depends_on: {{ ref('pre_post_bins') }}
-- depends_on: {{ ref('probability_trends') }}
-- depends_on: {{ ref('pupil_score_summaries') }}
-- depends_on: {{ ref('rasch_anchors') }}
-- depends_on: {{ ref('rasch_items') }}
-- depends_on: {{ ref('rasch_tests') }}
-- depends_on: {{ ref('releases') }}
-- depends_on: {{ ref('reported_comparison') }}
-- depends_on: {{ ref('revisions') }}
-- depends_on: {{ ref('scale_changes') }}
-- depends_on: {{ ref('scale_trends') }}
-- depends_on: {{ ref('score_conversions') }}

select
    if(
        is_due,
        format('Published release {}.', release_id),
        format('Nothing has changed since release {}.', release_id)
    ) as notice
from {{ ref('release_plan') }}
union all
select * from (
    select
        format(
            '{} in {} has under 80% as many pupils as the year before. Are files missing?',
            participation.year, {{ series_name('participation') }}
        ) as notice
    from {{ ref('participation') }} as participation
    where participation.group_type = 'all' and participation.is_cohort_much_smaller and participation.is_provisional
    order by notice
) as warnings
