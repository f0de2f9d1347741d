with fitted as {{ pending('est_calibrated_cohorts') }},

texts as (
    select
        *,
        {{ plain_answer('text') }} as answer
    from {{ ref('stg_export_values') }}
    where is_keyed and meaning = 'score' and cohort_id in (select fitted.cohort_id from fitted)
),

-- Open questions have endless wrong answers, so all but the commonest share a symbol.
answers as (
    select
        cohort_id,
        item,
        answer,
        arg_max(text, (response_count, text)) as option,
        max(score) > 0 as is_key,
        ascii('0') + least(8, row_number() over (
            partition by cohort_id, item order by is_key desc, sum(response_count) desc, answer asc
        )) as symbol
    from texts
    group by cohort_id, item, answer
),

symbol_lists as (
    select
        cohort_id,
        list(struct_pack(texts.staged, texts.own_name, item, texts.text, symbol := chr(answers.symbol::integer)))
            as symbols
    from texts
    inner join answers using (cohort_id, item, answer)
    group by cohort_id
),

options as (
    select
        cohort_id,
        item,
        symbol,
        if(count(*) = 1, any_value(option), '(other)') as option,
        bool_and(is_key) as is_key
    from answers
    group by all
),

counted as materialized (
    select
        cohort_id,
        fitted.input_key,
        inputs.subject,
        inputs.grade,
        inputs.year,
        anchorline_count_options(
            inputs.parts,
            symbol_lists.symbols,
            scored.roll,
            pupils.scores
        ) as counts
    from fitted
    inner join symbol_lists using (cohort_id)
    inner join {{ ref('stg_cohort_inputs') }} as inputs using (cohort_id)
    inner join {{ ref('adm_scored_cohorts') }} as scored using (cohort_id)
    inner join {{ ref('est_packed_pupil_scores') }} as pupils using (cohort_id)
),

counts as (
    select
        * exclude (counts),
        unnest(counts, recursive := true)  -- noqa: AL03
    from counted
),

named as (
    select
        counts.*,
        options.option,
        options.is_key
    from counts
    inner join options using (cohort_id, item, symbol)
),

chosen as (
    select
        *,
        pupil_count / sum(pupil_count) over (partition by cohort_id, item, ability_band) as share,
        sum(pupil_count) over of_item as answer_count,
        sum(pupil_count) over of_option as option_count,
        sum(pupil_count * ability_band) over of_option / option_count as option_band,
        sum(if(is_key, pupil_count, 0)) over of_item as key_count,
        sum(if(is_key, pupil_count * ability_band, 0)) over of_item / nullif(key_count, 0) as key_band
    from named
    window of_item as (partition by cohort_id, item), of_option as (partition by cohort_id, item, symbol)
)

select
    subject,
    grade,
    item,
    year,
    option,
    is_key,
    ability_band,
    share,
    pupil_count,
    -- Chosen by many, who are three standard errors abler than those who chose the key. A band has a variance of 2.
    not is_key and option <> '(other)' and option_count >= answer_count / 10 and coalesce(
        option_band - key_band > 3 * sqrt(2 / option_count + 2 / key_count),
        option_band > 3 + 3 * sqrt(2 / option_count)
    ) as is_likely_key,
    input_key
from chosen
