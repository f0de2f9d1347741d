with pairs as (
    {% for metric, score in [('raw', 'raw_score'), ('theta', 'theta')] %}
        select
            scale_id,
            '{{ metric }}' as metric,
            post_weight as weight,
            pre_{{ score }} as pre,
            post_{{ score }} as post,
            raw_gain,
            theta_gain
        from {{ ref('pupil_gains') }}
        where is_paired
        {{ 'union all' if loop.first }}
    {% endfor %}
),

centred as (
    select
        *,
        {% for name in ['pre', 'post', 'raw_gain', 'theta_gain'] %}
            round({{ name }} - sum(weight * {{ name }}) over study / sum(weight) over study, 12) as {{ name }}_gap,
        {% endfor %}
        sum(weight) over study ** 2 / sum(weight ** 2) over study as effective_count
    from pairs
    window study as (partition by scale_id, metric)
),

paired_tests as (
    select
        scale_id,
        metric,
        count(*) as pupil_count,
        any_value(effective_count) - 1 as degrees_of_freedom,
        weighted_avg(pre, weight) as pre_mean,
        weighted_avg(post - pre, weight) as estimate,
        sqrt(weighted_avg(if(metric = 'raw', raw_gain_gap, theta_gain_gap) ** 2, weight) / degrees_of_freedom)
            as standard_error,
        sqrt(weighted_avg(pre_gap ** 2 + post_gap ** 2, weight) / 2 * (1 + 1 / degrees_of_freedom)) as sd,
        sum(weight * raw_gain_gap * theta_gain_gap)
        / nullif(sqrt(sum(weight * raw_gain_gap ** 2) * sum(weight * theta_gain_gap ** 2)), 0) as gain_correlation
    from centred
    group by scale_id, metric
),

latent_tests as (
    select
        fits.scale_id,
        'latent' as metric,
        paired_tests.pupil_count,
        fits.fit.latent.degrees_of_freedom,
        fits.fit.latent.pre_mean,
        fits.fit.latent.gain as estimate,
        fits.fit.latent.standard_error,
        fits.fit.latent.sd
    from {{ ref('est_pre_post_fits') }} as fits
    inner join paired_tests on fits.scale_id = paired_tests.scale_id and paired_tests.metric = 'raw'
),

tests as (
    select * from paired_tests
    union all by name
    select * from latent_tests
),

shown as (
    select
        occasions.subject,
        occasions.grade,
        metrics.metric,
        tests.pupil_count,
        tests.degrees_of_freedom,
        tests.pre_mean,
        tests.estimate,
        tests.standard_error,
        tests.sd,
        tests.gain_correlation,
        tests.estimate / nullif(tests.standard_error, 0) as t,
        anchorline_t_critical(tests.degrees_of_freedom) * tests.standard_error as half_width
    from {{ ref('est_pre_post_occasions') }} as occasions
    cross join (values ('raw'), ('theta'), ('latent')) as metrics (metric)
    left join tests
        on
            occasions.scale_id = tests.scale_id
            and metrics.metric = tests.metric
            and occasions.min_group_size <= tests.pupil_count
    where occasions.occasion = 'post' and occasions.has_both_occasions
)

select
    subject,
    grade,
    metric,
    pupil_count::integer as pupil_count,
    pre_mean,
    pre_mean + estimate as post_mean,
    estimate,
    standard_error,
    estimate - half_width as ci_lower,
    estimate + half_width as ci_upper,
    t,
    degrees_of_freedom,
    anchorline_t_p_value(t, degrees_of_freedom) as p_value,
    -- A fitted SD of 0 is only ever reached approximately.
    if(sd > 1e-3, estimate / sd, null) as effect_size,
    gain_correlation,
    case
        when pupil_count is null then 'suppressed'
        when estimate is null then 'too_few_anchors'
        when standard_error is null then 'no_standard_error'
        else 'published'
    end as status
from shown
