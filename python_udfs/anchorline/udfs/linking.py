"""anchorline_link_scale: calibrates the cohorts of one scale."""

from typing import Any

import numpy as np
import pyarrow as pa

from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.inputs import MODEL_SETTINGS, BankedItem, Cohort, Rules
from anchorline.udfs.convert import from_arrow
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.linking_results import RESULT, ResultTables
from anchorline.udfs.packed import FORMS, PARAMETERS, item_names, read_items, read_responses, with_blanks_wrong
from anchorline.udfs.sampling import DESIGN, read_sampling

COHORT = f"cohort_id varchar, year integer, lineage varchar[], forms {FORMS}, design {DESIGN}"
REGISTER = rows("item varchar, use varchar, new_from integer, testlet varchar")
OPTIONS = f"""struct({" varchar, ".join(MODEL_SETTINGS)} varchar, fewest_responses integer, with_cross_checks boolean,
    blanks_as_wrong boolean)"""


@udf(
    rows(COHORT),
    REGISTER,
    rows(f"item varchar, first_year integer, {PARAMETERS}"),
    OPTIONS,
    returns=RESULT,
    portable=True,
)
def link_scale(cohorts: pa.Table, register: pa.Table, bank: pa.Table, options: dict[str, Any]) -> dict[str, Any]:
    inputs, names = read_cohorts(cohorts, options["blanks_as_wrong"])
    numbers = {name: number for number, name in enumerate(names)}
    rules = read_rules(register, numbers, options)
    chain = calibrate_chain(list(inputs.values()), rules, _read_bank(bank, numbers))

    results = ResultTables(list(inputs), names)
    results.add_official(chain, rules)
    if options["with_cross_checks"] and not chain.failure and not any(link.has_prior for link in chain.links):
        results.add_cross_checks(chain.links, rules)
    return results.tables


def read_cohorts(cohorts: pa.Table, blanks_as_wrong: bool = False) -> tuple[dict[str, Cohort], list[str]]:
    """By id, in the order in which they are linked, and the names of their items."""
    keys = cohorts.select(["year", "lineage", "cohort_id"]).to_pylist()
    order = sorted(range(len(keys)), key=lambda row: tuple(keys[row].values()))
    all_forms = [from_arrow(cohorts["forms"][row]) for row in order]
    names = sorted({name for forms in all_forms for name in item_names(forms)})
    inputs = {}
    for row, forms in zip(order, all_forms, strict=True):
        responses, own = read_responses(with_blanks_wrong(forms) if blanks_as_wrong else forms, names), keys[row]
        sampling = read_sampling(from_arrow(cohorts["design"][row]), forms, responses)
        inputs[own["cohort_id"]] = Cohort(own["year"], responses, sampling, tuple(own["lineage"]))
    return inputs, names


def read_rules(register: pa.Table, numbers: dict[str, int], options: dict[str, Any]) -> Rules:
    listed = {numbers[row["item"]]: row for row in register.to_pylist() if row["item"] in numbers}

    def with_use(use: str) -> frozenset[int]:
        return frozenset(number for number, row in listed.items() if row["use"] == use)

    return Rules(
        **{name: options[name] for name in MODEL_SETTINGS},
        fewest_responses=max(options["fewest_responses"], Rules.fewest_responses),
        fewest_pupils=max(options["fewest_responses"], Rules.fewest_pupils),
        always_kept=with_use("yes"),
        never_used=with_use("no"),
        never_linked=with_use("unlinked"),
        new_from={number: row["new_from"] for number, row in listed.items() if row["new_from"] is not None},
        testlets={number: row["testlet"] for number, row in listed.items() if row["testlet"] is not None},
    )


def _read_bank(bank: pa.Table, numbers: dict[str, int]) -> list[BankedItem]:
    items = read_items(bank)
    return [
        BankedItem(numbers[row["item"]], row["first_year"], items[np.array([place])], is_imported=True)
        for place, row in enumerate(bank.select(["item", "first_year"]).to_pylist())
        if row["item"] in numbers
    ]
