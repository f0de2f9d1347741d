"""The largest input that is read, set well above real use. docs/your-data.md states these."""

from pathlib import Path

from anchorline.exports.problems import Unreadable

COLUMNS = 20_000
ITEMS = 10_000
COHORTS_IN_FILE = 10_000
CELLS_IN_COHORT = 2_000_000_000
CELLS_IN_SHEET = 100_000_000
SCORE = 50
DISTINCT_SCORE_TEXTS = 200
DISTINCT_ANSWERS = 5000
POINTS = 1000
WEIGHT = 1e15
JACKKNIFE_ZONES = 1000
LINE_BYTES = 2**20
UNPACKED_BYTES = 32 * 2**30
PACKING_RATIO = 200
_ALWAYS_UNPACKED_BYTES = 2**28


def unpacked_bytes(packed_bytes: int) -> int:
    return min(UNPACKED_BYTES, max(_ALWAYS_UNPACKED_BYTES, PACKING_RATIO * packed_bytes))


def check_unpacked_size(path: Path, size: int) -> None:
    if size > (most := unpacked_bytes(path.stat().st_size)):
        raise Unreadable(f" unpacks to more than the limit of {most:,} bytes. Split it, or save it as CSV.")
