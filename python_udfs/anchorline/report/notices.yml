# What the report lists under "Needs a look", in this order. Each query gives subject, grade and a text, and may use
# the temporary tables of published.py.

- code: figures_revised
  title: Final figures were revised
  advice: This release moved or withdrew figures that had been published as final. Tell those who have quoted them.
  table: revisions
  query: |
    select subject, grade, format('{:,} in {}', count(*), array_to_string(list_sort(list(distinct year)), ', '))
    from revisions where release_id = (select arg_max(release_id, released_at) from releases) group by all

- code: methods_disagree
  title: Methods disagree
  advice: >
    A sound alternative falls outside the official interval by a margin that matters, or points the other way.
    Look at the anchors before quoting the trend.
  table: method_comparison, probability_trends
  query: |
    select subject, grade, format(
      '{} ({} differs by {:+.2g})', year, replace(method, '_', ' '), other.estimate - national.estimate
    )
    from method_comparison as other join national using (subject, grade, year) join series using (subject, grade)
    where method in ('concurrent', 'last_year_freed') and not is_pre_post
      and other.estimate not between ci_lower and ci_upper and abs(other.estimate - national.estimate) > unit / 2
    union all
    select subject, grade, format('{} (the share correct moved the other way)', year)
    from probability_trends as shares join scale_changes as changes using (subject, grade)
    where group_type = 'all' and from_year = reference_year and to_year = year
      and shares.estimate * changes.estimate < 0 and least(shares.p_value, changes.p_value) < 0.01

- code: influential_anchor
  title: One anchor moves the trend
  advice: Leaving this item out of the link moves a year's mean by over a standard error. Check that it is unchanged.
  table: anchor_sensitivity
  query: |
    select subject, grade, format('{} (by {:.2g})', item, max(abs(without.estimate - national.estimate)))
    from anchor_sensitivity as without join national using (subject, grade, year) join series using (subject, grade)
    where not is_pre_post and abs(without.estimate - national.estimate) > greatest(unit / 2, standard_error)
    group by subject, grade, item

- code: anchors_freed
  title: Anchors were freed
  advice: These repeated items became easier or harder than the rest, and no longer link the tests. They may have leaked.
  table: anchor_drift, rasch_anchors
  query: |
    select subject, grade, concat(
      item, ' (', year, case when displacement < 0 then ', easier' when displacement > 0 then ', harder' end, ')'
    )
    from anchor_drift where decision = 'freed'
    union all
    select subject, grade, pre_item from rasch_anchors where decision = 'freed'

- code: items_excluded
  title: Items were left out
  advice: These items do not count towards the figures. A wrong answer key is a common cause.
  table: item_statistics, rasch_items
  query: |
    select subject, grade, concat(item, ' (', string_agg(year::varchar, ', ' order by year), ': ' || reason, ')')
    from item_statistics where status = 'excluded' group by subject, grade, item, reason
    union all
    select subject, grade, format('{} ({}: {})', item, occasion, if(status = 'extreme', 'no variation', 'by items.csv'))
    from rasch_items where status in ('extreme', 'excluded')

- code: poor_fit
  title: The model fits poorly
  advice: >
    Over the usual limits (RMSEA 0.08, SRMSR 0.06, or a mean square of 1.2), by more than chance. The test may measure
    more than one skill.
  table: model_fit, rasch_items
  query: |
    select subject, grade, concat(
      year, ', form ', form, ' (', concat_ws(', ', format('RMSEA {:.3f}', rmsea), format('SRMSR {:.3f}', srmsr)), ')'
    )
    from model_fit
    where rmsea > 0.08 and m2 > df + 3 * sqrt(2 * df) or srmsr > greatest(0.06, 1.5 / sqrt(pupil_count))
    union all
    select subject, grade, format('{} ({}: infit {:.2f}, outfit {:.2f})', item, occasion, infit, outfit)
    from rasch_items where infit > 1.2 and infit_z > 2 or outfit > 1.2 and outfit_z > 2

- code: anchor_pupils_differ
  title: Anchor pupils differ from the others
  advice: They may not be a random sample. The trend in the share correct does not allow for this.
  table: anchor_representativeness, model_choices
  query: |
    select subject, grade, format(
      '{} ({:+.1f} percentage points; the official figures {} for it)', year, 100 * estimate,
      if(choice in ('tracked', 'routed', 'adaptive'), 'allow', 'do not allow')
    )
    from anchor_representativeness left join (from model_choices where question = 'forms') using (subject, grade, year)
    where p_value < 0.01 and abs(estimate) > 0.02

- code: far_fewer_pupils
  title: Far fewer pupils than the year before
  advice: Check that no export is missing. If weaker pupils stayed away, the mean is too high.
  table: participation
  query: |
    select subject, grade, year::varchar from participation where group_type = 'all' and is_cohort_much_smaller

- code: off_target
  title: A test does not suit its pupils
  advice: Its items lie over a logit from the pupils' mean, so it measures them imprecisely.
  table: rasch_tests
  query: |
    select subject, grade, format('the {}-test is {}', occasion, replace(targeting, '_', ' '))
    from rasch_tests where targeting <> 'on_target'

- code: differs_from_reported
  title: Means differ from those reported earlier
  advice: The earlier figure lies outside the interval, and further off than rounding explains.
  table: reported_comparison
  query: |
    select subject, grade, format(
      'in {} of the years, most in {}', count(*),
      arg_max(format('{} ({:.{}f}, reported as {:g})', year, national.estimate, decimals, reported_mean), abs(difference))
    )
    from reported_comparison as reported join national using (subject, grade, year) join series using (subject, grade)
    where reported.group_type = 'all' and not is_pre_post
      and reported_mean not between ci_lower - unit / 2 and ci_upper + unit / 2
    group by subject, grade

- code: series_break
  title: The series has a break
  advice: Years on different scales, or on none, cannot be compared.
  table: scale_trends
  query: |
    select subject, grade, format('a new scale starts in {}', year) from new_scales
    union all
    select subject, grade, format('{} is not linked', year) from national where status = 'unlinked'

- code: cross_check_failed
  title: A cross-check did not converge
  advice: The official figures are not affected, but this check of them is missing.
  table: calibrations
  query: |
    select subject, grade, concat(replace(method, '_', ' '), ' in ' || year) from calibrations where status <> 'converged'
