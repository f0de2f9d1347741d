"""Real builds of seeded histories, one to a subject. tests/disclosure tries many more without the figures."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from anchorline.numerics.simulation.series import AnchorDesign
from anchorline.udfs.members import CELLS
from anchorline.udfs.store import Store
from support.hierarchies import isolates_few
from support.studies import StudyFolder, simulated_frames

pytestmark = pytest.mark.long

MINIMUM, NIGHTS, PUPILS = 4, 4, 260
SUBJECTS = ["a", "b", "c", "no_ids"]
COLUMNS = ["gender", "school", "town"]
SETTINGS = {"groups": COLUMNS, "item_model": "2pl", "population": "normal", "drift": "keep", "percentiles": [50]}
DESIGN = AnchorDesign(items=12, anchors=8, anchor_pupils=130)

# Whom each shown group says that it counts. The clean build shows that its figures are theirs.
COUNTED = """
    select subject, group_type, group_value, list(pupil_id) as pupils
    from (select cohort_id, unnest(members, recursive := true) from sdc_protected_cohorts)
    join counted_cells using (cohort_id, cell_id)
    join (select cohort_id, position, pupil_id from tidy_cohort_pupils) using (cohort_id, position)
    join sdc_reported_groups using (cohort_id, group_type, group_value)
    where year = 2015 and not is_hidden group by all"""


def counted_pupils(study):
    store = Store(lambda: study.folder / "work" / "stored")
    with duckdb.connect(study.folder / "work" / "warehouse.duckdb", read_only=True) as warehouse:
        cells = store.filled(
            warehouse.sql(f"select cohort_id, pupils::{CELLS} as pupils from sdc_protected_cohorts").to_arrow_table()
        )
        positions = (
            "select cohort_id, generate_subscripts(pupils, 1) - 1 as position, unnest(pupils).cell_id as cell_id"
        )
        warehouse.register("cells", cells)
        return warehouse.sql(f"with counted_cells as ({positions} from cells) {COUNTED}").df()


def history(seed):
    """The first year, and the second as it is delivered on each night. Rows keep their places."""
    rng = np.random.default_rng(seed)
    years = simulated_frames((0, 0.2), PUPILS, DESIGN, seed)
    for year, frame in years.items():
        school = rng.choice(9, PUPILS, p=rng.dirichlet([2] * 9))
        frame = frame.assign(school=[f"S{n}" for n in school], town=[f"T{n // 3}" for n in school])
        years[year] = frame.assign(form=frame.filter(like="anchor").notna().any(axis=1)).sample(
            frac=1, random_state=rng
        )
    pupils, count, nights = years[2015].reset_index(drop=True), 220, []
    for event in ["arrive", *rng.permutation(["correct", rng.choice(["move", "swap"]), "arrive"])][:NIGHTS]:
        pupils, some = pupils.copy(), rng.choice(count, rng.integers(1, 8), replace=False)
        if event == "correct":
            for item in pupils.select_dtypes("Int8"):
                pupils[item] = pupils[item].mask(pupils.index.isin(some), 1 - pupils[item])
        elif event == "move":
            pupils.loc[some, ["school", "town"]] = pupils.loc[0, ["school", "town"]].to_numpy()
        elif event == "swap":
            pupils["school"] = pupils.school.replace({"S0": "S1", "S1": "S0"})
        count += rng.integers(1, 13) * (event == "arrive" or seed < 3)
        nights.append(pupils[:count])
    return years[2014], nights


def delivered(subject, frame):
    return frame.assign(subject=subject).drop(columns=["pupil_id"] * (subject == "no_ids"))


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """For each night and subject: the two years, whom each group counted, and the release. One is withdrawn."""
    study = StudyFolder(tmp_path_factory.mktemp("nights"), min_group_size=MINIMUM, **SETTINGS)
    histories, found = {subject: history(seed) for seed, subject in enumerate(SUBJECTS)}, []
    study.add({f"{subject} 2014": delivered(subject, first) for subject, (first, _) in histories.items()})
    for night in range(NIGHTS):
        study.add({subject: delivered(subject, nights[night]) for subject, (_, nights) in histories.items()}).build()
        tables = {path.stem: pd.read_parquet(path) for path in study.folder.glob("published/latest/*.parquet")}
        for subject, groups in counted_pupils(study).groupby("subject"):
            first, pupils = histories[subject][0], histories[subject][1][night]
            ids = pd.Series(pupils.index, pupils.pupil_id)
            if subject == "no_ids":
                ids.index = "exports/no_ids.csv:" + (pupils.index + 2).astype(str)
            counted = {(row.group_type, row.group_value): set(ids[row.pupils]) for row in groups.itertuples()}
            own = {name: table[table.subject == subject] for name, table in tables.items() if "subject" in table}
            found.append((subject, first, pupils, counted, own))
        if night == 1:
            assert study.run("withdraw", "--reason", "A mistake").returncode == 0
    assert len(found) == NIGHTS * len(SUBJECTS)
    return found


def test_the_histories_have_pupils_who_wait_and_groups_on_earlier_members(releases):
    waits = {subject for subject, _, pupils, counted, _ in releases if len(counted["all", "all"]) < len(pupils)}
    on_earlier_members = {
        subject
        for subject, _, pupils, counted, _ in releases
        for (column, value), members in counted.items()
        if column != "all" and members != set(pupils.index[pupils[column] == value]) & counted["all", "all"]
    }
    assert len(waits) >= 2 and len(on_earlier_members) >= 3


@pytest.mark.parametrize("subject", SUBJECTS)
def test_nothing_ever_published_isolates_a_few(releases, subject):
    own = [(pupils, counted) for name, _, pupils, counted, _ in releases if name == subject]
    assert not isolates_few([members for _, counted in own for members in counted.values()], MINIMUM)
    forms = [set(form.index) & counted["all", "all"] for pupils, counted in own for _, form in pupils.groupby("form")]
    assert not isolates_few(forms, MINIMUM)


def test_every_provisional_figure_is_that_of_a_clean_build_on_the_same_pupils(releases, tmp_path):
    clean = StudyFolder(tmp_path, min_group_size=1, **SETTINGS)
    for number, (_, first, pupils, counted, _) in enumerate(releases):
        same = pupils.loc[sorted(counted["all", "all"])].assign(**dict.fromkeys(COLUMNS, "other"))
        for (column, value), members in counted.items():
            if column != "all":
                same.loc[sorted(members), column] = value
        clean.add({number: pd.concat([first, same]).assign(subject=f"s{number}")})
    clean.build()
    tables = {
        "scale_trends": ["group_type", "group_value"],
        "scale_changes": ["group_type", "group_value"],
        "percentile_trends": ["group_type", "group_value"],
        "level_shares": ["group_type", "group_value", "level"],
        "probability_trends": [],
    }
    for name, keys in tables.items():
        wanted = clean.published(f"from {name}").rename(columns={"to_year": "year"})
        shown = pd.concat(own[name].assign(subject=f"s{number}") for number, (*_, own) in enumerate(releases))
        shown = shown.rename(columns={"to_year": "year"}).query("year == 2015 and estimate.notna()")
        both = shown.merge(wanted, "left", on=["subject", "year", *keys], suffixes=("", "_clean"))
        assert len(both) >= len(releases)
        for column in ("estimate", "standard_error", "pupil_count"):
            np.testing.assert_allclose(both[column], both[f"{column}_clean"], atol=1e-6, err_msg=f"{name}.{column}")
