"""Gathers the guesses for a study's exports and the registers beside them."""

from collections import Counter
from collections.abc import Iterator

from anchorline.commands.proposal import kinds, words
from anchorline.commands.proposal.guess import Guess, listed, quoted
from anchorline.commands.proposal.names import guess_columns, guess_paths
from anchorline.commands.proposal.sample import commonest, is_key, read_some
from anchorline.exports import formats
from anchorline.exports.layout import Layout, find_layout
from anchorline.exports.listing import export_files
from anchorline.exports.problems import Unreadable
from anchorline.exports.sheet import Sheet, combinations
from anchorline.settings.names import header_key
from anchorline.settings.schema import COHORT_COLUMNS, Settings
from anchorline.study import Study

Table = tuple[Sheet, Layout]
_KNOWN = {header for headers, _ in words.HEADERS.values() for header in headers}
_OF_BANKS = {"item", "itemid", "discrimination", "difficulty", "a", "a1"}


def propose(study: Study) -> tuple[list[str], list[Guess]]:
    """Notes and guesses. There are none without exports."""
    if not (every := export_files(study)):
        return [], []
    files = {name: path for name, path in every.items() if formats.format_of(path) in formats.READABLE}
    beside = {path.name: path for path in sorted(study.folder.glob("[!.~]*.[cC][sS][vV]")) if path.name.isprintable()}
    beside = {name: path for name, path in beside.items() if name not in ("items.csv", "reported.csv", "groups.csv")}
    (read, unread), (read_beside, unread_beside) = read_some(files, _KNOWN), read_some(beside, _KNOWN)
    sheets = [sheet for own in read.values() for sheet in own]
    others = [sheet for own in read_beside.values() for sheet in own if _OF_BANKS.isdisjoint(_keys(sheet))]
    unread += [*unread_beside, *(name for name in every if name not in files)]
    columns, guesses = guess_columns(sheets, [])
    exports = list(_laid_out(sheets, columns, unread))
    if registers := list(_joined(exports, list(_laid_out(others, guess_columns(sheets, others)[0], unread)))):
        columns, guesses = guess_columns(sheets, [sheet for (sheet, _), _ in registers])

    lacking = {name for name in COHORT_COLUMNS if any(name not in layout.named for _, layout in exports)}
    if all(layout.named.keys() & {"year", "occasion"} for _, layout in exports):
        lacking -= {"year", "occasion"}
    guesses += guess_paths([name for name in files if name not in unread], lacking)

    wide = _other_columns([table for table in exports if not table[1].is_long])
    long = _other_columns([table for table in exports if table[1].is_long])
    design, replicates = kinds.guess_replicates(long | wide)
    items, sorted_out = kinds.sort_wide({header: values for header, values in wide.items() if header not in design})
    guesses += sorted_out + replicates
    seen = set(map(header_key, [*wide, *design]))
    guesses += [kinds.background(header, values) for header, values in long.items() if header_key(header) not in seen]
    seen |= set(map(header_key, long))
    for (sheet, layout), by in registers:
        fewest = 2 if words.says(by[0], words.BACKGROUND) else 10  # A row is then a school or a place.
        own = {h: values for h, values in _other_columns([(sheet, layout)]).items() if header_key(h) not in seen}
        guesses += [kinds.background(h, v, fewest) for h, v in own.items() if kinds.could_be_group(h, v, fewest)]
        seen |= set(map(header_key, own))
        entry = f"  - {{file: {quoted(sheet.source)}, by: {listed(by)}}}"
        guesses.append(Guess("registers", entry, "it shares these columns with the exports or an earlier register."))
    items |= {s.source: commonest(s.columns[layout.named["score"]]) for s, layout in exports if layout.is_long}
    guesses += kinds.guess_codes(items)

    notes = [f"Proposed from {len(read)} of the {len(every)} files in exports. Check every guess."]
    if not all(guess.is_safe for guess in guesses):
        notes.append("A line under `To decide` could move figures: correct it, and remove the # in front of it.")
    if kinds.hold_options(items) or sum(not guess.is_safe for guess in sorted_out) > max(2, len(items)):
        notes.append("The items hold options, not scores: items.csv needs a column `key` with each right answer.")
    notes += [f"{quoted(name)} could not be read, so no guess rests on it." for name in dict.fromkeys(unread)]
    return notes, guesses


def _keys(sheet: Sheet) -> list[str]:
    return list(map(header_key, sheet.headers))


def _laid_out(sheets: list[Sheet], columns: dict[str, list[str]], unread: list[str]) -> Iterator[Table]:
    for sheet in sheets:
        try:
            yield sheet, find_layout(sheet.headers, Settings(columns=columns))
        except Unreadable:
            unread.append(sheet.source)


def _other_columns(tables: list[Table]) -> kinds.Columns:
    """With each pupil counted once, and no values for what varies between a pupil's responses."""
    spellings: dict[str, str] = {}
    found: kinds.Columns = {}
    for sheet, layout in tables:
        pupil = [sheet.columns[place] for name, place in layout.named.items() if name in ("pupil_id", "year")]
        pupils = combinations(pupil, len(sheet.lines)) if layout.is_long else None
        for place in layout.others:
            column, header = sheet.columns[place], sheet.headers[place]
            if pupils:
                column, differs = column.one_for_each(*pupils)
            values = found.setdefault(spellings.setdefault(header_key(header), header), Counter())
            if not (pupils and differs.any()):
                # Not the sum: a pupil's name comes again in the files of each year and subject.
                values |= commonest(column)
    return found


def _joined(exports: list[Table], waiting: list[Table]) -> Iterator[tuple[Table, list[str]]]:
    """The registers that can be joined, in order, each with the columns that single out its rows."""
    shared = {"year"} | {name for sheet, layout in exports for name in (*layout.named, *_keys(sheet))}
    for sheet, layout in waiting:
        cohort = {name: place for name, place in layout.named.items() if name in COHORT_COLUMNS and name in shared}
        keys = {name: layout.named[name] for name in ["pupil_id"] if name in layout.named and name in shared}
        keys = keys or {sheet.headers[place]: place for place in layout.others if _keys(sheet)[place] in shared}
        for name, place in keys.items():
            if name == "pupil_id" or is_key(sheet, [place, *cohort.values()]):
                yield (sheet, layout), [name, *cohort]
                yield from _joined([*exports, (sheet, layout)], [table for table in waiting if table[0] is not sheet])
                return
