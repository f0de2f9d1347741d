with fits as (
    select
        fits.scale_id,
        {{ series_name('scales') }} as series,
        fits.fit.problems,
        fits.fit.latent.gain,
        fits.fit.latent.gain_with_blanks_wrong,
        fits.fit.latent.sd
    from {{ ref('est_pre_post_fits') }} as fits
    inner join {{ ref('tidy_scales') }} as scales on fits.scale_id = scales.scale_id
),

problems as (
    select
        series,
        unnest(problems, recursive := true)  -- noqa: AL03
    from fits
),

calibration_problems as (
    select
        series,
        occasion,
        problem,
        len(items) as item_count,
        coalesce(nullif(array_to_string(items[:20], ', '), ''), 'none') || if(len(items) > 20, ', ...', '') as items
    from problems
),

anchor_agreement as (
    select
        fits.series,
        count(*) as anchor_count,
        corr(anchors.pre_difficulty, anchors.post_difficulty) as correlation
    from {{ ref('est_pre_post_anchors') }} as anchors
    inner join fits on anchors.scale_id = fits.scale_id
    where anchors.pre_difficulty is not null and anchors.post_difficulty is not null
    group by fits.scale_id, fits.series
    -- Anchors that are all about equally hard agree without correlating.
    having count(*) >= 6 and stddev(anchors.pre_difficulty - anchors.post_difficulty) > 0.5
),

blank_effects as (
    select
        series,
        gain,
        gain_with_blanks_wrong,
        abs(gain_with_blanks_wrong - gain) / greatest(sd, 0.1) as shift_in_sds
    from fits
    where gain_with_blanks_wrong != gain
)

{{ gate('pre_post', ['calibration_problems', 'anchor_agreement', 'blank_effects']) }}
