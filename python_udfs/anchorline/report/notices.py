"""Finds what needs a look before the figures are quoted."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import yaml

from anchorline.report.published import Published, Row, Series

_TEXTS_OF_A_SERIES = 8


@dataclass(frozen=True)
class Finding:
    series: Series
    texts: list[str]
    more: int


@dataclass(frozen=True)
class Notice:
    code: str
    title: str
    advice: str
    table: str
    findings: list[Finding]


def find_notices(published: Published) -> list[Notice]:
    notices = []
    for kind in yaml.safe_load(Path(__file__).with_suffix(".yml").read_text(encoding="utf-8")):
        rows = published.rows(f"""
            select min(series) as series, min(text, {_TEXTS_OF_A_SERIES}) as texts, count(distinct text) as text_count
            from (
                select subject, grade, coalesce(text, 'see the table') as text
                from ({kind["query"]}) as found (subject, grade, text)
            ) join series using (subject, grade)
            group by subject, grade order by series""")
        findings = []
        for row in rows:
            texts = list(dict.fromkeys(row["texts"]))
            findings.append(Finding(published.series[row["series"]], texts, row["text_count"] - len(texts)))
        if findings:
            notices.append(Notice(kind["code"], kind["title"], kind["advice"], kind["table"], findings))
    return notices


def notice_rows(database: Path) -> list[Row]:
    """The same, as rows of the draft's `notices`."""
    with duckdb.connect(database, read_only=True) as connection:
        notices = find_notices(Published(connection))
    return [
        {"code": notice.code, "severity": "warning", "subject": found.series.subject, "grade": found.series.grade}
        | {"place": found.series.name, "remedy": notice.advice.strip()}
        | {"message": f"{notice.title}: {', '.join(found.texts)}{f' and {found.more:,} more' * bool(found.more)}."}
        for notice in notices
        for found in notice.findings
    ]
