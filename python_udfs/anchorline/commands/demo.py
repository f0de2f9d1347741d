"""anchorline demo"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import yaml
from pyarrow import csv

from anchorline.commands import demo_pre_post
from anchorline.commands.build import build
from anchorline.commands.demo_truth import RESULTS
from anchorline.commands.summary import format_table, print_pre_post, query_draft
from anchorline.numerics.design.responses import MISSING, Responses
from anchorline.numerics.simulation.series import AnchorDesign, draw_series
from anchorline.refusal import Refusal
from anchorline.study import Study
from anchorline.udfs.workers import run_rows

_MARK = "# Written by `anchorline demo`. Every pupil in this study is simulated.\n"
_GIRLS_LEAD = {"english": -0.05, "numeracy": -0.2, "reading": 0.2}  # in SDs; invented, like the pupils
_NATIONAL_ANCHOR_PUPILS = 3500


def run(folder: Path, pupils: int) -> dict[str, Any]:
    study = Study(folder.absolute())
    is_demo = study.settings.is_file() and study.settings.read_bytes().startswith(_MARK.encode())
    if not is_demo and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Refusal(f"{folder} already holds files that the demo did not write. Name a new or empty folder.")
    print(f"Simulating {pupils:,} pupils a year in Norway's six national tests ...", flush=True)
    _write_study(study, pupils)
    result = build(study, revise=f"The demo was simulated with {pupils} pupils a cohort." if is_demo else None)

    _print_beside_truth(study)
    print_pre_post(study)
    print(f"The true gain is {demo_pre_post.TRUE_GAIN:.2f}.")
    print(f"\nThe tables and report.html are in {study.latest}")
    return result


def _print_beside_truth(study: Study) -> None:
    query = "select subject, grade, method, year, estimate from method_comparison"
    means = {tuple(key): mean for *key, mean in query_draft(study, query)}
    years = sorted({year for results in RESULTS.values() for year in results})
    rows: list[list[Any]] = []
    for (subject, grade), results in RESULTS.items():
        rows.append([f"{subject} {grade}: truth", *(results[year][0] if year in results else None for year in years)])
        for label, method in (("estimate", "fcip"), ("assumed same", "fixed_population")):
            rows.append([f"  {label}", *(means.get((subject, grade, method, year)) for year in years)])
    print("\nThe pupils are simulated. The truth is Statistics Norway's corrected national mean.")
    print('"Assumed same" is the old mistake: what comes out if every cohort is taken to be like the first.\n')
    print(format_table(["", *map(str, years)], rows))


def _write_study(study: Study, pupils: int) -> None:
    study.exports.mkdir(parents=True, exist_ok=True)
    study.settings.write_text(_MARK)
    series = run_rows(_write_series, [(study, *name, pupils, seed) for seed, name in enumerate(RESULTS)])
    (study.folder / "items.csv").unlink(missing_ok=True)
    series.append(demo_pre_post.write_study(study))
    settings = {"title": "Norway's national tests, with simulated pupils", "series": series}
    study.settings.write_text(_MARK + yaml.safe_dump(settings, default_flow_style=None, sort_keys=False))
    reported = [
        {"subject": subject, "grade": grade, "year": year, "mean": first_reported}
        for (subject, grade), years in RESULTS.items()
        for year, (_, _, first_reported) in years.items()
    ]
    csv.write_csv(pa.Table.from_pylist(reported), study.folder / "reported.csv")


def _write_series(study: Study, subject: str, grade: str, pupils: int, seed: int) -> dict[str, Any]:
    """Returns the series' settings, which give it Statistics Norway's scale."""
    rng, years = np.random.default_rng(seed), RESULTS[subject, grade]
    base_mean, base_sd, _ = years[min(years)]
    is_girl = np.arange(pupils) % 2 == 0
    abilities = []
    for mean, sd, _ in years.values():
        z = rng.normal(_GIRLS_LEAD[subject] * is_girl, 1)
        abilities.append((mean - base_mean + sd * (z - z.mean()) / z.std()) / base_sd)
    anchor_pupils = min(_NATIONAL_ANCHOR_PUPILS, pupils // 2)
    series = draw_series(
        rng, AnchorDesign(anchor_pupils=anchor_pupils, anchor_lifetime=5, partial_credit_every=12), abilities
    )

    for year, cohort in zip(years, series.cohorts, strict=True):
        labels = {"subject": subject, "grade": grade, "year": year}
        columns = {"pupil_id": np.arange(1, pupils + 1), "gender": np.where(is_girl, "girl", "boy")}
        columns |= {name: pa.repeat(value, pupils) for name, value in labels.items()}
        table = pa.table(columns | score_columns(cohort, series.names))
        csv.write_csv(table, study.exports / f"{subject}_{grade}_{year}.csv", csv.WriteOptions(quoting_style="none"))
    return {"subject": subject, "grade": grade, "scale": {"mean": base_mean, "sd": base_sd}}


def score_columns(cohort: Responses, names: Sequence[str]) -> dict[str, pa.Array]:
    """The item columns of a wide export."""
    items, first = cohort.items, 0
    scores = np.full((len(items), cohort.pupil_count), MISSING, np.uint8)
    for form in cohort.forms:
        scores[np.searchsorted(items, form.items), first : first + len(form.scores)] = form.scores.T
        first += len(form.scores)
    return {names[item]: pa.array(own, mask=own == MISSING) for item, own in zip(items, scores, strict=True)}
