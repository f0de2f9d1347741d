{# Before any model: refuses a run that could give wrong tables, and clears the way for one that cannot. #}
{% macro start_run() %}
    {% set selected = anchorline.own_models() | selectattr('unique_id', 'in', selected_resources) | list if execute %}
    {% if selected and flags.WHICH in ('build', 'run', 'retry') %}
        {% do anchorline.check_revision() %}
        {% do anchorline.check_selection(selected) %}
        {% do anchorline.drop_unusable_work() %}
        {% if 'model.anchorline.release' in selected_resources and not flags.EMPTY %}
            {% do anchorline.run_step('anchorline_settle_releases()') %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro check_revision() %}
    {% set folder = adapter.config.dependencies['anchorline'].project_root %}
    {% do anchorline.run_step('anchorline_check_revision(' ~ anchorline.text_literal(folder) ~ ')') %}
{% endmacro %}


{% macro check_selection(selected) %}
    {% set remedy = 'Add `package:anchorline` to the selection, or leave all of it out with `--exclude package:anchorline`.' %}
    {% if invocation_args_dict.get('sample') %}
        {% do anchorline.refuse('`--sample` would release figures on some of the pupils. Try the models with `--empty`.') %}
    {% endif %}
    {% for node in selected %}
        {% for parent in node.depends_on.nodes if parent.startswith('model.') %}
            {# By default dbt lets a model of the root project stand in for a package's of the same name. #}
            {% if parent.split('.')[1] != 'anchorline' and node.name != 'stg_export_listing' %}
                {% do anchorline.refuse(
                    parent ~ " has the name of one of Anchorline's models, and dbt would use it in its place. "
                    ~ "Set `require_ref_searches_node_package_before_root: true` under `flags` in dbt_project.yml."
                ) %}
            {% elif parent.split('.')[1] != 'anchorline' and graph.nodes[parent].config.materialized == 'ephemeral' %}
                {% do anchorline.refuse(
                    graph.nodes[parent].name ~ ' is ephemeral, and cannot be read as `anchorline_responses`. Make it a view.'
                ) %}
            {% elif parent.split('.')[1] == 'anchorline' and parent not in selected_resources %}
                {% do anchorline.refuse(
                    node.name ~ ' is selected without ' ~ graph.nodes[parent].name ~ ', and would mix old data with new. ' ~ remedy
                ) %}
            {% endif %}
        {% endfor %}
        {% if node.fqn[1] == 'published' and 'model.anchorline.release' not in selected_resources %}
            {% do anchorline.refuse(
                node.name ~ ' is selected without `release`, so its final figures would never be frozen. ' ~ remedy
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# Other code may give an incremental model other rows, or other columns. And its stored values may be gone. #}
{% macro drop_unusable_work() %}
    {% set study = anchorline.relation_of(graph.nodes['model.anchorline.stg_study']) %}
    {% if not (anchorline.tidy_store(is_checked=true) and study and run_query('from ' ~ study ~ ' where code_fingerprint = anchorline_code_fingerprint()').rows) %}
        {% for node in anchorline.own_models() if node.config.materialized == 'incremental' %}
            {% do drop_relation_if_exists(anchorline.relation_of(node)) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
