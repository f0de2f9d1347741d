"""Guesses what the other columns are: items, groups, replicate weights, or none of these."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from anchorline.commands.proposal import words
from anchorline.commands.proposal.guess import Guess, listed, quoted
from anchorline.commands.proposal.sample import mostly
from anchorline.commands.proposal.words import says
from anchorline.exports.sheet import USER_MISSING
from anchorline.settings.names import header_key

Columns = dict[str, Counter[str]]  # each header's values
_SCORE, _NUMBER, _OPTION = r"\d|-\d\d?|9[6-9]|99\d|.*\(user-missing\)", r"-?[\d.,]+", "[a-e]"


def stem(header: str) -> str:
    return re.sub(r"\d+", "", header_key(header))


def could_be_group(header: str, values: Counter[str], fewest: int) -> bool:
    """Labels are published. Under a header that is not known, every label must be shared and unlike a name."""
    if len(values) < 2 or says(header, f"{words.PERSONAL}|{words.TIME}"):
        return False
    if any(len(text) > 40 or re.fullmatch(words.DATE_OR_ADDRESS, text, re.S) for text in values):
        return False
    if says(header, words.BACKGROUND):
        return median(values.values()) >= fewest
    has_names = any(text.istitle() and " " in text for text in values)
    return min(values.values()) >= fewest and not has_names and len(values) <= 12


def background(header: str, values: Counter[str], fewest: int = 10) -> Guess:
    entry = f"  - {quoted(header)}"
    if could_be_group(header, values, fewest):
        return Guess("groups", entry, "background whose labels many pupils share. They will be published.")
    return Guess("ignore", entry, "not an item, and its values are not a few labels that many pupils share.")


def sort_wide(columns: Columns) -> tuple[Columns, list[Guess]]:
    """The items among a wide file's columns, and what to do with the rest."""
    stems = Counter(map(stem, columns))
    options = [header for header, values in columns.items() if mostly(values, _OPTION)]
    scored = {header for header, values in columns.items() if not values or mostly(values, _SCORE)}
    scored |= set(options) if len(options) > 2 else set()
    are_numbered = sum(bool(re.search(r"\d", header)) for header in scored) > len(scored) / 2
    items, guesses = {}, []
    for header, values in columns.items():
        is_numbered, is_safe = bool(re.search(r"\d", header)), True
        could_be_item = (
            (stems[stem(header)] > 2 and len(values) <= 50)
            or (header in scored and not are_numbered)
            or (mostly(values, _NUMBER) and not says(header, f"{words.BACKGROUND}|{words.NUMBERED}"))
        )
        if says(header, words.MAXIMUM) and (len(values) == 1 or (header in scored and "0" not in values)):
            reason = "an item's maximum, by the header. State maxima in items.csv."
        elif says(header, words.TOTAL) and mostly(values, _NUMBER + "%?") and len(values) > 4:
            reason = "a total or a result, by the header."
        elif header in scored and (is_numbered or not (are_numbered or says(header, words.BACKGROUND))):
            items[header] = values
            continue
        elif not values:
            reason = "empty, and not named like the items."
        elif says(header, f"{words.PERSONAL}|{words.TIME}") or mostly(values, words.DATE_OR_ADDRESS):
            reason = "a name, address, date, time or remark, by the header or the look of the values."
        elif could_be_item:
            reason, is_safe = "unless it is listed here or under `groups`, it is read as an item.", False
        else:
            guesses.append(background(header, values))
            continue
        guesses.append(Guess("ignore", f"  - {quoted(header)}", reason, is_safe))
    return items, sorted(guesses, key=lambda guess: guess.reason)


def guess_replicates(columns: Columns) -> tuple[list[str], list[Guess]]:
    """The columns that describe a sample's design, and the setting for them."""
    numbered: dict[str, list[str]] = {}
    for header, values in columns.items():
        if (found := re.fullmatch(r"(.*\D)\d+", header)) and re.search("(?i)wt|wgt|weight|vekt|rep|rw", found[1]):
            numbered.setdefault(found[1], []).extend([header] * any(not re.fullmatch(_SCORE, text) for text in values))
    prefix, headers = max(numbered.items(), key=lambda family: len(family[1]), default=("", []))
    if len(headers) > 3:
        design = f"prefix: {quoted(prefix)}, fay: 0.5"
        reason = f"{len(headers)} numbered weights. Give `fay`, `jackknife: jk1` or `jk2`, or `multiplier`."
    elif len(headers := [header for header in columns if header_key(header) in ("jkzone", "jkrep")]) == 2:
        design, reason = "zone: JKZONE, half: JKREP, per_zone: 2", "jackknife zones. Is `per_zone` 1 or 2?"
    else:
        return [], []
    return headers, [Guess("replicates", f"replicates: {{{design}}}", reason, False)]


def guess_codes(items: Columns) -> Iterator[Guess]:
    codes = set()
    for values in items.values():
        top = 1 if "0" in values else 3
        for number in sorted(int(text) for text in values if re.fullmatch(r"-?\d{1,4}", text)):
            if 0 <= number <= top + 2:
                top = max(top, number)
            elif re.fullmatch(r"-\d+|9*[5-9]|(\d)\1+", str(number)):
                codes.add(str(number))
        codes |= {text.removesuffix(USER_MISSING) for text in values if text.endswith(USER_MISSING)}
    if codes:
        reason = "these stand apart from the scores. Is each omitted, not_reached or not_administered?"
        yield Guess("codes", f"codes: {{omitted: {listed(sorted(codes))}}}", reason, False)


def hold_options(items: Columns) -> bool:
    found = [v for v in items.values() if mostly(v, _OPTION) or ("0" not in v and v.keys() >= {"1", "2", "3"})]
    return len(found) > min(2, len(items) / 2)
