with studies as (
    select
        scales.scale_id,
        scales.input_key,
        settings.reference_occasion,
        settings.min_group_size
    from {{ pending('tidy_scales') }} as scales
    inner join {{ ref('adm_series') }} as settings
        on scales.subject = settings.subject and scales.grade = settings.grade
    where scales.is_pre_post
),

sittings as (
    select
        cohorts.scale_id,
        cohorts.cohort_id,
        cohorts.occasion
    from {{ ref('cohorts') }} as cohorts
    inner join studies on cohorts.scale_id = studies.scale_id
),

occasions as (
    select
        sittings.scale_id,
        list({ 'occasion': sittings.occasion, 'forms': packed.forms, 'clusters': packed.clusters }) as occasions
    from sittings
    inner join {{ ref('tidy_packed_cohorts') }} as packed on sittings.cohort_id = packed.cohort_id
    group by all
),

scaled_items as (
    select
        scale_id,
        list(struct_pack(occasion, item, own_name, link, max_score, may_free)) as items
    from {{ ref('est_pre_post_items') }}
    where status = 'used'
    group by all
),

positions as (
    select
        sittings.scale_id,
        max(pupils.position) filter (where sittings.occasion = 'pre') as pre,
        max(pupils.position) filter (where sittings.occasion = 'post') as post
    from sittings
    inner join {{ ref('est_pre_post_pupils') }} as pupils on sittings.cohort_id = pupils.cohort_id
    group by sittings.scale_id, pupils.pupil_id
    having count(*) = 2
),

pairs as (
    select
        scale_id,
        list(struct_pack(pre, post)) as pairs
    from positions
    group by all
)

select
    studies.scale_id,
    studies.input_key,
    anchorline_equate(
        occasions.occasions, scaled_items.items, pairs.pairs, studies.reference_occasion, studies.min_group_size
    ) as fit
from studies
left join occasions on studies.scale_id = occasions.scale_id
left join scaled_items on studies.scale_id = scaled_items.scale_id
left join pairs on studies.scale_id = pairs.scale_id
