"""What each column of an export is for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from anchorline.exports.problems import Unreadable
from anchorline.settings.names import header_key
from anchorline.settings.schema import COLUMNS, OTHER_NAMES, SeriesSettings, Settings


@dataclass(frozen=True)
class Layout:
    """Places of columns in the sheet."""

    named: dict[str, int]  # by our name, and the other columns that registers are joined by
    groups: dict[str, int]  # by the name that the group is published under
    replicates: dict[str, int]  # replicate weights by their number, or `zone` and `half`
    others: list[int]  # the items of a wide file

    @property
    def is_long(self) -> bool:
        return "item" in self.named and "score" in self.named


def known_headers(settings: Settings) -> set[str]:
    theirs = [name for variant in settings.variants for names in variant.columns.values() for name in names]
    return set(map(header_key, [*COLUMNS, *OTHER_NAMES, *theirs]))


def find_layout(headers: Sequence[str], settings: SeriesSettings, study_groups: Iterable[str] = ()) -> Layout:
    """`study_groups` are background in every series, also in those that do not report by them."""
    keys = list(map(header_key, headers))
    ignored = set(map(header_key, settings.ignore))
    mapped = {header_key(name) for names in settings.columns.values() for name in names}

    def find(names: Iterable[str], unless: set[str]) -> int | None:
        wanted = set(map(header_key, names)) - unless
        places = [place for place, key in enumerate(keys) if key in wanted]
        if len(places) > 1:
            raise Unreadable(
                f": the headers {headers[places[0]]} and {headers[places[1]]} mean the same. "
                "Remove one of the duplicates, or list it under `ignore`."
            )
        return places[0] if places else None

    named = {}
    for name in COLUMNS:
        usual = [name, *(other for other, ours in OTHER_NAMES.items() if ours == name)]
        place = find(settings.columns.get(name, []), set())
        if place is not None or (place := find(usual, ignored | mapped)) is not None:
            named[name] = place

    for name in {name for register in settings.registers for name in settings.join_columns(register)} - set(COLUMNS):
        if (place := find([name], set())) is not None:
            named[name] = place

    groups = {"gender": named["gender"]} if "gender" in named else {}
    for name in settings.group_columns:
        if (place := named.get(name, find([name], set()))) is not None:
            groups[name] = place

    replicates = {}
    if (design := settings.replicates) and design.prefix:
        prefix = header_key(design.prefix)
        numbered = [(key.removeprefix(prefix), place) for place, key in enumerate(keys) if key.startswith(prefix)]
        replicates = {str(int(number)): place for number, place in numbered if number.isdecimal()}
    elif design:
        places = {"zone": find([design.zone or ""], set()), "half": find([design.half or ""], set())}
        replicates = {name: place for name, place in places.items() if place is not None}

    taken = {*named.values(), *groups.values(), *replicates.values()}
    unused = ignored | set(map(header_key, study_groups))
    others = [place for place, key in enumerate(keys) if place not in taken and key not in unused]
    return Layout(named, groups, replicates, others)
