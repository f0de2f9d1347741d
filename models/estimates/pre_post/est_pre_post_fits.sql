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
        list({ 'occasion': sittings.occasion, 'forms': packed.forms, 'design': packed.design }) as occasions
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
        max(pupils.position) filter (where sittings.occasion = 'post') as post,
        list(struct_pack(sittings.occasion, pupils.cohort_id, pupils.cell_id) order by sittings.occasion) as cells,
        (dense_rank() over (partition by sittings.scale_id order by cells) - 1)::integer as cell_id,
        any_value(pupils.pupil_id) as pupil_id
    from sittings
    inner join {{ ref('est_pre_post_pupils') }} as pupils on sittings.cohort_id = pupils.cohort_id
    group by sittings.scale_id, pupils.pupil_id
    having count(*) = 2
),

pairs as (
    select
        scale_id,
        list(struct_pack(pre, post, cell_id)) as pairs,
        list(struct_pack(pupil_id, cell_id)) as pupils
    from positions
    group by all
),

cells as (
    select distinct
        scale_id,
        cell_id,
        unnest(cells) as own
    from positions
),

-- A trial compares pupils as they were assigned, so the pre-test's value comes first.
labels as (
    select
        cells.scale_id,
        cells.cell_id,
        groups.group_type,
        arg_min(groups.group_value, (groups.group_value like '%(blank)%', cells.own['occasion'] = 'post'))
            as group_value
    from cells
    inner join {{ ref('tidy_group_cells') }} as groups
        on cells.own['cohort_id'] = groups.cohort_id and cells.own['cell_id'] = groups.cell_id
    group by all
),

members as (
    select
        scale_id,
        list(struct_pack(group_type, group_value, cell_id)) as members
    from labels
    group by all
)

select
    studies.scale_id,
    studies.input_key,
    pairs.pupils,
    members.members,
    anchorline_equate(
        occasions.occasions, scaled_items.items, pairs.pairs, members.members,
        studies.reference_occasion, studies.min_group_size
    ) as fit
from studies
left join occasions on studies.scale_id = occasions.scale_id
left join scaled_items on studies.scale_id = scaled_items.scale_id
left join pairs on studies.scale_id = pairs.scale_id
left join members on studies.scale_id = members.scale_id
