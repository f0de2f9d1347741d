-- depends_on: {{ ref('qa_pre_post_gate') }}

with measures as (
    select
        scale_id,
        cohort_id,
        subject,
        grade,
        occasion,
        unnest(calibrated_pupils, recursive := true)  -- noqa: AL03
    from {{ ref('est_pre_post_occasions') }}
),

numbered as materialized (
    select
        cohort_id,
        anchorline_number_pupils(scored.roll, admissions.people, scored.cell_ids) as pupils
    from {{ ref('adm_scored_cohorts') }} as scored
    inner join {{ ref('adm_decisions') }} as admissions using (cohort_id)
    semi join measures using (cohort_id)
),

people as (
    select
        cohort_id,
        generate_subscripts(pupils, 1) - 1 as position,
        unnest(pupils)['number'] as number
    from numbered
),

named as (
    select
        measures.*,
        people.number,
        pupils.pupil_id,
        pupils.weight
    from measures
    inner join {{ ref('est_pre_post_pupils') }} as pupils using (cohort_id, position)
    inner join people using (cohort_id, position)
),

side_by_side as (
    select
        scale_id,
        subject,
        grade,
        pupil_id,
        {% for occasion in ['pre', 'post'] %}
            max(number) filter (where occasion = '{{ occasion }}') as {{ occasion }}_number,
            max(weight) filter (where occasion = '{{ occasion }}') as {{ occasion }}_weight,
            max(raw_score) filter (where occasion = '{{ occasion }}') as {{ occasion }}_raw_score,
            max(theta) filter (where occasion = '{{ occasion }}') as {{ occasion }}_theta,
            max(standard_error) filter (where occasion = '{{ occasion }}') as {{ occasion }}_error,
        {% endfor %}
        count(*) = 2 as is_paired
    from named
    group by all
)

select
    *,
    post_raw_score - pre_raw_score as raw_gain,
    post_theta - pre_theta as theta_gain,
    sqrt(pre_error ** 2 + post_error ** 2) as theta_gain_error
from side_by_side
