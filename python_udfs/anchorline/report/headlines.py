"""What an editor reads first: where each series stands, and whether it has changed."""

from collections import Counter
from dataclasses import dataclass

from anchorline.report.published import Published, Row, Series

_NO_FIGURE = {
    "suppressed": "Withheld: too few pupils",
    "unlinked": "Not linked",
    "different_scales": "New scale: not comparable",
    "too_few_anchors": "Too few anchors",
    "no_standard_error": "No interval",
}


@dataclass(frozen=True)
class Change:
    verdict: str  # up, down, unclear or none
    words: str
    amount: str = ""
    interval: str = ""
    since: int | None = None
    size: float = 0  # in the series' `unit`, so that scales can be compared


@dataclass(frozen=True)
class TrendHeadline:
    series: Series
    year: int
    is_provisional: bool
    pupil_count: int | None
    mean: str
    interval: str
    since_previous: Change
    since_base: Change


@dataclass(frozen=True)
class GainHeadline:
    series: Series
    pupil_count: int | None
    gains: dict[str, Change]  # by metric


def trend_headlines(published: Published) -> list[TrendHeadline]:
    newest = published.rows("""
        select *, lag(year) over (partition by series order by year) as previous_year,
            min(year) over (partition by series, base_year) as first_year
        from national join series using (subject, grade) where not is_pre_post
        qualify year = max(year) over (partition by series) order by series""")
    changes = {
        (row["subject"], row["grade"], row["from_year"], row["to_year"]): row
        for row in published.rows("from scale_changes where group_type = 'all'")
    }
    headlines = []
    for row in newest:
        series, year = published.series[row["series"]], row["year"]
        previous, base = (
            changes.get((row["subject"], row["grade"], row[start], year)) for start in ("previous_year", "first_year")
        )
        no_base = "This is the base year" if row["base_year"] == year else "No earlier year on this scale"
        headlines.append(
            TrendHeadline(
                series,
                year,
                row["is_provisional"],
                row["pupil_count"],
                _why_missing(row) if row["estimate"] is None else series.points(row["estimate"]),
                _interval(series, row) if row["ci_lower"] != row["ci_upper"] else "",
                _change(series, previous) if previous else Change("none", "No earlier year"),
                _change(series, base) if base else Change("none", no_base),
            )
        )
    return headlines


def gain_headlines(published: Published) -> list[GainHeadline]:
    headlines: dict[int, GainHeadline] = {}
    for row in published.rows(
        "from change_summary join series using (subject, grade) where is_pre_post order by series"
    ):
        series = published.series[row["series"]]
        headline = headlines.setdefault(series.number, GainHeadline(series, row["pupil_count"], {}))
        headline.gains[row["metric"]] = _change(series, row)
    return list(headlines.values())


def summary(trends: list[TrendHeadline], gains: list[GainHeadline]) -> list[str]:
    """The report's opening sentences."""
    since_base, since_previous = [each.since_base for each in trends], [each.since_previous for each in trends]
    gain_subject = f" in {gains[0].series.name}" if trends and len(gains) == 1 else ""
    sentences = [
        _in_a_sentence("Since the base year", since_base, "points"),
        *(_largest(trends, verdict) for verdict in ("up", "down") if len(trends) > 1),
        since_previous != since_base and _in_a_sentence("Since the previous test", since_previous, "points"),
        _in_a_sentence(f"From pre-test to post-test{gain_subject}", [each.gains["latent"] for each in gains], "logits"),
    ]
    return [sentence for sentence in sentences if sentence]


def _largest(trends: list[TrendHeadline], verdict: str) -> str | None:
    moved = [each for each in trends if each.since_base.verdict == verdict]
    if not moved:
        return None
    top = max(moved, key=lambda each: each.since_base.size)
    movement = f"{'largest ' * (len(moved) > 1)}{'rise' if verdict == 'up' else 'fall'}"
    return f"The {movement} is in {top.series.name} ({top.since_base.amount} points)."


def _in_a_sentence(opening: str, changes: list[Change], unit: str) -> str | None:

    counts = Counter(change.verdict for change in changes)
    if counts["none"] == len(changes):
        return None
    if len(changes) == 1:
        change = changes[0]
        said = {"up": "results rose", "down": "results fell", "unclear": "there is no clear change"}[change.verdict]
        return f"{opening}, {said}: {change.amount} {unit} (95% interval {change.interval})."
    wordings = {"up": "rose", "down": "fell", "unclear": "showed no clear change", "none": "cannot be compared"}
    parts = [f"{counts[verdict]} {wording}" for verdict, wording in wordings.items() if counts[verdict]]
    parts[0] = parts[0].replace(" ", f" of {len(changes)} series ", 1)
    return f"{opening}, {', '.join(parts[:-1])}{' and ' * (len(parts) > 1)}{parts[-1]}."


def _why_missing(row: Row) -> str:
    return _NO_FIGURE.get(row["status"], "Could not be estimated")


def _interval(series: Series, row: Row) -> str:
    ends = row["ci_lower"], row["ci_upper"]
    # An end that rounds to zero would not show on which side of it the interval lies.
    more_decimals = int(any(round(end, series.decimals) == 0 for end in ends))
    return " to ".join(series.points(end, more_decimals) for end in ends)


def _change(series: Series, row: Row) -> Change:
    if row["estimate"] is None or row["ci_lower"] is None:
        return Change("none", _why_missing(row), "" if row["estimate"] is None else series.signed(row["estimate"]))
    verdict = "up" if row["ci_lower"] > 0 else "down" if row["ci_upper"] < 0 else "unclear"
    words = {"up": "Up", "down": "Down", "unclear": "No clear change"}[verdict]
    amount, size = series.signed(row["estimate"]), abs(row["estimate"]) / series.unit
    return Change(verdict, words, amount, _interval(series, row), row.get("from_year"), size)
