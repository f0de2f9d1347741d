{# A row for each of `cohorts`, with the cells of all its reporting groups in one list for a UDF. #}
{% macro group_members(cohorts) -%}
    select
        cohort_id,
        list(struct_pack(cells.group_type, cells.group_value, cells.cell_id)) as members
    from {{ ref('group_cells') }} as cells
    where cohort_id in (select chosen.cohort_id from {{ cohorts }} as chosen)
    group by cohort_id
{%- endmacro %}
