{# One call of anchorline_link_scale for each row of the CTE `tidy_scales`: scale_id, input_key and the struct `result`. #}
{% macro link_scales(scales, with_cross_checks, blanks_as_wrong=false) -%}
    with {{ scale_inputs(scales) }},

    banks as (
        select
            scales.scale_id,
            list({
                'item': bank.item,
                'first_year': bank.first_year,
                'model': bank.model,
                'slope': bank.slope,
                'scores': bank.scores,
                'intercepts': bank.intercepts,
                'guessing': bank.guessing
            }) as bank
        from {{ scales }} as scales
        inner join {{ ref('tidy_bank_items') }} as bank
            on scales.subject = bank.subject and scales.grade = bank.grade and scales.base_year = bank.base_year
        group by scales.scale_id
    )

    select
        scales.scale_id,
        scales.input_key,
        anchorline_link_scale(scale_cohorts.cohorts, registers.register, banks.bank, {{ link_options(with_cross_checks, blanks_as_wrong) }}) as result
    from {{ scales }} as scales
    inner join scale_cohorts on scales.scale_id = scale_cohorts.scale_id
    inner join {{ ref('adm_series') }} as settings
        on scales.subject = settings.subject and scales.grade = settings.grade
    cross join {{ ref('stg_study') }} as study
    left join registers on scales.subject = registers.subject and scales.grade = registers.grade
    left join banks on scales.scale_id = banks.scale_id
{%- endmacro %}


{# The CTEs `scale_cohorts` and `registers`, which are the first two arguments of a UDF that links. #}
{% macro scale_inputs(scales) -%}
    scale_cohorts as (
        select
            scales.scale_id,
            list({
                'cohort_id': cohorts.cohort_id,
                'year': cohorts.year,
                'lineage': list_reverse(list_prepend(cohorts.grade, own.host_grades))[2:],
                'forms': packed.forms,
                'design': packed.design
            }) as cohorts
        from {{ scales }} as scales
        inner join {{ ref('cohorts') }} as cohorts on scales.scale_id = cohorts.scale_id
        inner join {{ ref('tidy_packed_cohorts') }} as packed on cohorts.cohort_id = packed.cohort_id
        inner join {{ ref('adm_series') }} as own on cohorts.subject = own.subject and cohorts.grade = own.grade
        group by scales.scale_id
    ),

    registers as (
        select
            subject,
            grade,
            list({'item': item, 'use': use, 'new_from': new_from, 'testlet': testlet}) as register
        from {{ ref('items') }}
        where use is not null or new_from is not null or testlet is not null
        group by subject, grade
    )
{%- endmacro %}


{# Its last argument, from `settings` and `study`. #}
{% macro link_options(with_cross_checks, blanks_as_wrong=false) -%}
    {
        'item_model': settings.item_model,
        'polytomous_model': settings.polytomous_model,
        'population': settings.population,
        'form_assignment': settings.form_assignment,
        'drift': settings.drift,
        'fewest_responses': settings.min_group_size,
        'with_cross_checks': {{ with_cross_checks }} and not study.is_table_macro,
        'blanks_as_wrong': {{ blanks_as_wrong }}
    }
{%- endmacro %}


{# One of the tables that anchorline_link_scale returned, for all scales. #}
{% macro linked(table) -%}
    (select scale_id, unnest(result.{{ table }}, max_depth := 2) from {{ ref('est_linked_scales') }})
{%- endmacro %}


{# One of the tables that anchorline_weigh_evidence returned, for all cohorts. #}
{% macro evidence(table) -%}
    (select cohort_id, unnest(evidence.{{ table }}, max_depth := 2) from {{ ref('est_cohort_evidence') }})
{%- endmacro %}
