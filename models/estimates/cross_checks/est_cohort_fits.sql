with cohorts as {{ pending('est_checked_cohorts') }}

select
    cohort_id,
    cohorts.input_key,
    anchorline_item_fits(
        packed.forms, cohorts.answered_items, cohorts.fitted_items, cohorts.population, cohorts.routed_forms
    ) as items,
    if(
        cohorts.population is null,
        null,
        anchorline_form_fits(
            packed.forms, cohorts.fitted_items, cohorts.population, cohorts.routed_forms, cohorts.min_group_size
        )
    ) as forms
from cohorts
inner join {{ ref('tidy_packed_cohorts') }} as packed using (cohort_id)
