with parts as (
    select
        file,
        fingerprint,
        input_key as file_key,
        unnest(parts, recursive := true)  -- noqa: AL03
    from {{ ref('stg_export_contents') }}
),

-- A pre/post study has no years. Its occasions may be numbered from 0 or from 1.
dated as (
    select
        * replace (
            if(occasion is null, year, null) as year,
            coalesce(
                ['pre', 'post'][try_cast(occasion as integer) + if(bool_or(occasion = '0') over series, 1, 0)], occasion
            ) as occasion
        ),
        year as stated_year
    from parts
    window series as (partition by lower(subject), lower(grade))
),

-- Labels that differ only in letter case are spelled as in their first year, which a new year cannot change.
spelled as (
    select
        * exclude (subject, grade),
        first(subject) over (partition by lower(subject) order by year, -pupil_count, subject) as subject,
        first(grade) over (partition by lower(grade) order by year, -pupil_count, grade) as grade
    from dated
)

select
    {{ hash_of('lower(subject), lower(grade), year, occasion') }} as cohort_id,
    subject,
    grade,
    year,
    stated_year,
    occasion,
    file,
    part,
    source,
    fingerprint,
    file_key || '/' || part || '.arrow' as staged,
    pupil_count,
    has_ids
from spelled
