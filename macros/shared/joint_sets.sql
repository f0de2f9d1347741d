{#
    Judges the sets in `parts` beside all that has been shown of their series: one row for each series, with the ids
    that are `hidden`. `cohorts` has each cohort's `cell_ids`, by pupil, and `histories` of its own.
#}
{% macro protect_across_years(cohorts, parts) -%}
    with part_lists as (
        select subject, grade, list(struct_pack(set_id, grouping, cohort_id, cell_ids)) as parts
        from {{ parts }}
        group by all
    ),

    cohort_lists as (
        select
            own.subject,
            own.grade,
            list({
                'cohort_id': cohort_id,
                'pupils': anchorline_number_pupils(scored.roll, admissions.people, own.cell_ids),
                'alone': own.histories,
                'joint': earlier.histories,
                'rules': admissions.rules
            }) as cohorts
        from {{ cohorts }} as own
        semi join part_lists using (subject, grade)
        inner join {{ ref('adm_scored_cohorts') }} as scored using (cohort_id)
        inner join {{ ref('adm_decisions') }} as admissions using (cohort_id)
        left join {{ earlier_histories('pooled') }} as earlier using (cohort_id)
        group by all
    ),

    judged as materialized (
        select subject, grade, anchorline_protect_joint_sets(cohort_lists.cohorts, part_lists.parts) as found
        from cohort_lists
        inner join part_lists using (subject, grade)
    )

    select subject, grade, unnest(found) from judged
{%- endmacro %}
