"""items.csv, reported.csv and item banks, and what in the settings matches nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anchorline.exports import formats
from anchorline.exports.bank import read_bank
from anchorline.exports.delimited import encoding_of
from anchorline.exports.problems import Problem, Unreadable
from anchorline.exports.side_table import GROUP, LABEL, REAL, YEAR, one_of, read_rows, whole
from anchorline.refusal import Refusal
from anchorline.settings.load import parse_settings
from anchorline.settings.names import header_key
from anchorline.settings.schema import Settings
from anchorline.study import Study

Series = tuple[str, str]
Rows = list[dict[str, Any]]

NAMES = ("items.csv", "reported.csv")
_USE = one_of({"yes": "yes", "no": "no", "unlinked": "unlinked", "true": "yes", "false": "no", "1": "yes", "0": "no"})


@dataclass
class SideFiles:
    files: Rows = field(default_factory=list)
    items: Rows = field(default_factory=list)
    reported: Rows = field(default_factory=list)
    bank: Rows = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


def read_settings(study: Study) -> Settings:
    if misnamed := _misnamed(study.settings):
        raise Refusal(misnamed)
    if not study.settings.exists():
        return Settings()
    try:
        content = study.settings.read_bytes()
        return parse_settings(content.decode(encoding_of(content)))
    except (Unreadable, OSError, UnicodeError):
        raise Refusal(f"{study.settings.name} cannot be read as text. Save it as UTF-8.") from None


def read_side_files(study: Study, settings: Settings, series: Sequence[Series], headers: Iterable[str]) -> SideFiles:
    found = SideFiles(problems=_unmatched_settings(settings, series, set(map(header_key, headers))))

    def read(file: str, reader: Callable[..., Rows], *arguments: Any) -> Rows:
        path = study.folder / file
        try:
            record = {"file": file, "fingerprint": formats.fingerprint(path)}
            found.files += [record] * (record not in found.files)
            return reader(path, *arguments, found.problems)
        except Unreadable as unreadable:
            found.problems.append(unreadable.problem(file))
            return []

    for file in NAMES:
        if misnamed := _misnamed(study.folder / file):
            found.problems.append(Problem(kind=file, message=misnamed))
    if (study.folder / "items.csv").exists() or any(variant.complexity_factors for variant in settings.variants):
        found.items = read("items.csv", _read_items, settings)
    if (study.folder / "reported.csv").exists():
        found.reported = read("reported.csv", _read_reported, settings)
    for file, rows in (("items.csv", found.items), ("reported.csv", found.reported)):
        found.passed_over += _rows_of_no_series(file, rows, series)
    for subject, grade in series:
        own = settings.for_series(subject, grade)
        if own.item_bank and (own.scale_grade or grade).lower() == grade.lower():
            found.bank += read(own.item_bank.file, read_bank, own, subject, grade)
    return found


def _rows_of_no_series(file: str, rows: Rows, series: Sequence[Series]) -> list[str]:
    known = {(s, g) for subject, grade in series for s in ("", subject.lower()) for g in ("", grade.lower())}
    lines = [row["line"] for row in rows if ((row["subject"] or "").lower(), (row["grade"] or "").lower()) not in known]
    more = f" and {len(lines) - 1:,} more" * (len(lines) > 1)
    return [f"{file}, line {line}{more}, for a subject or grade that no export has" for line in lines[:1]]


def _misnamed(path: Path) -> str | None:
    """A file under a near name would be passed over without a word."""
    endings = (path.suffix, f"{path.suffix}.txt", path.suffix * 2, ".yaml", ".xlsx", ".tsv")
    near = [other.name for other in path.parent.iterdir() if other.name.lower() in [path.stem + end for end in endings]]
    return f"{near[0]} is not read. Save it as {path.name}." if near and not path.exists() else None


def _spellings(settings: Settings, *names: str) -> dict[str, list[str]]:
    return {name: settings.columns.get(name, []) for name in names}


def _read_items(path: Path, settings: Settings, problems: list[Problem]) -> Rows:
    factors = list(dict.fromkeys(name for variant in settings.variants for name in variant.complexity_factors))
    ours = "item", "subject", "grade", "max_score", "same_as", "use", "new_from", "testlet"
    names = _spellings(settings, *ours, *factors)
    names |= {"item": [*names["item"], "question"], "max_score": [*names["max_score"], "item_max", "max"]}
    items = []
    lines: dict[tuple[str, ...], int] = {}
    for row in read_rows(path, path.name, names, ["item", *factors], problems):
        item = {
            "line": row.line,
            "item": row.get("item", required=True),
            "subject": row.get("subject", LABEL),
            "grade": row.get("grade", LABEL),
            "max_score": row.get("max_score", whole(1)),
            "same_as": row.get("same_as"),
            "use": row.get("use", _USE),
            "new_from": row.get("new_from", YEAR),
            "testlet": row.get("testlet", LABEL),
            "factors": [{"key": name, "value": row.get(name, LABEL)} for name in factors],
        }
        key = (item["item"], str(item["subject"]).lower(), str(item["grade"]).lower())
        if key in lines:
            row.report("item", f"is also on line {lines[key]}. Keep one row for each item.")
        elif item["item"]:
            lines[key] = row.line
            items.append(item)
    return items


def _read_reported(path: Path, settings: Settings, problems: list[Problem]) -> Rows:
    names = _spellings(settings, "subject", "grade", "year", "group_type", "group_value") | {"mean": ["estimate"]}
    means = []
    lines: dict[str, int] = {}
    for row in read_rows(path, path.name, names, ["year", "mean"], problems):
        group_type, group_value = row.get("group_type", GROUP) or "all", row.get("group_value", GROUP) or "all"
        is_whole_cohort = group_type.lower() == "all"
        if is_whole_cohort != (group_value.lower() == "all"):
            row.report("group_value", "does not go with its group_type. Fill in both, or neither for the whole cohort.")
        key = {
            "subject": row.get("subject", LABEL),
            "grade": row.get("grade", LABEL),
            "year": row.get("year", YEAR, required=True),
            "group_type": "all" if is_whole_cohort else group_type,
            "group_value": "all" if is_whole_cohort else group_value,
        }
        if (folded := str(key).lower()) in lines:
            row.report("year", f"is also on line {lines[folded]}, for the same series and group. Keep one row.")
        elif (mean := row.get("mean", REAL)) is not None:
            lines[folded] = row.line
            means.append(key | {"mean": mean, "line": row.line})
    return means


def _unmatched_settings(settings: Settings, series: Sequence[Series], headers: set[str]) -> list[Problem]:
    messages = [
        f"`series`, entry {number} matches no series in the exports, which hold "
        f"{'; '.join(f'subject {subject}, grade {grade}' for subject, grade in series[:12])}. Correct or remove it."
        for number, override in enumerate(settings.series, start=1)
        if not any(override.matches(*each) for each in series)
    ]
    for variant in settings.variants:
        wanted = {f"`columns`, `{name}`": [*theirs, name] for name, theirs in variant.columns.items()}
        wanted |= {f"`groups`, `{name}`": [name, *variant.columns.get(name, [])] for name in variant.group_columns}
        messages += [
            f"{place}: no export has a column {names[0]}. Correct or remove it."
            for place, names in wanted.items()
            if not headers & set(map(header_key, names))
        ]
    return [Problem(kind="unmatched setting", message=f"anchorline.yml, {text}") for text in dict.fromkeys(messages)]
