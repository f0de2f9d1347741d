"""The query behind a macro: a row for each pupil, then one UDF call for each `by` group."""

from anchorline.own_table.arguments import BadInput, read_arguments

# One text for each pupil reaches Arrow several times faster than a list of responses does.
RESPONSE_SEPARATOR = "\0"
FIELD_SEPARATOR = "\1"
PUPILS = "year varchar, pupil_id varchar, responses varchar, weight varchar, cluster varchar, has_conflict boolean"


def figures_query(macro: str, table: str, arguments: str) -> str:
    try:
        columns, settings = read_arguments(macro, arguments)
    except BadInput as problem:
        return f"select error({_text(f'anchorline {macro}: {problem}')})"
    pupil_id, year, item, score, max_score, weight, cluster = (
        "null" if name is None else f"responses.{_name(name)}" for name in columns.model_dump(exclude={"by"}).values()
    )
    # Aliases keep a `by` column apart from ours of the same name.
    keys = {f"by_{place}": name for place, name in enumerate(columns.by)}
    key_list = "".join(f"{key}, " for key in keys)
    where = "".join(f", ', ', {_text(name)}, ' ', coalesce({key}::varchar, 'null')" for key, name in keys.items())
    varies = " or ".join(
        f"min({column}) <> max({column}) or count({column}) not in (0, count(*))" for column in (weight, cluster)
    )
    return f"""
        with anchorline_pupils as (
            select
                {"".join(f"responses.{_name(name)} as {key}, " for key, name in keys.items())}
                {year} as year,
                {pupil_id} as pupil_id,
                string_agg(
                    concat({score}, chr({ord(FIELD_SEPARATOR)}), {max_score}, chr({ord(FIELD_SEPARATOR)}), {item}),
                    chr({ord(RESPONSE_SEPARATOR)})
                ) as responses,
                min({weight}) as weight,
                min({cluster}) as cluster,
                {varies} as has_conflict
            from query_table({_text(table)}) as responses
            group by all
        ),
        anchorline_results as materialized (
            select
                {key_list}
                anchorline_{macro}_of_pupils(
                    list(row(year, pupil_id, responses, weight, cluster, has_conflict)::struct({PUPILS})),
                    {_text(settings.model_dump_json())}
                ) as result
            from anchorline_pupils
            group by {key_list} ()
        )
        select
            {"".join(f"anchorline_results.{key} as {_name(name)}, " for key, name in keys.items())}
            unnest(case
                when result.problem is null then result.figures
                else error(concat('anchorline {macro}'{where}, ': ', result.problem))
            end, max_depth := 2)
        from anchorline_results
        order by all
    """


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
