"""Weights, clusters and replicate weights of the pupils who took part."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anchorline.exports import limits
from anchorline.exports.problems import Problem
from anchorline.exports.pupils import Pupils
from anchorline.exports.sheet import Column, Indices
from anchorline.settings.schema import Replicates

Floats = NDArray[np.float64]
NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"


def read_weights(pupils: Pupils) -> Floats | None:
    column = pupils.named.get("weight")
    # A census year in a file with sampled years has no weights at all.
    if column is None or column.is_blank.all():
        return None
    weights = _numbers(pupils, "weight", column)
    is_bad = ~((weights >= 1 / limits.WEIGHT) & (weights <= limits.WEIGHT))
    remedy = "is not a weight. Give every pupil who took part a number above zero (1e-15 to 1e15), or remove the pupil."
    pupils.report("weight", "weight", column, is_bad, remedy)
    return np.where(is_bad, 1, weights)


def read_clusters(pupils: Pupils) -> Indices | None:
    column = pupils.named.get("cluster")
    if column is None or column.is_blank.all():
        return None
    pupils.report(
        "cluster", "cluster", column, column.is_blank, "is not a cluster. Give every pupil who took part one."
    )
    return column.mapped(str.lower).ranks()


def read_replicates(pupils: Pupils, design: Replicates | None, weights: Floats | None) -> tuple[Floats, float] | None:
    """(pupils, replicates) weights, and the factor that turns their summed squared deviations into a variance."""
    if design is None:
        return None
    columns = {name: column for name, column in pupils.replicates.items() if not column.is_blank.all()}
    if len(columns) < 2 or weights is None:
        wanted = (
            f"{design.prefix}1, {design.prefix}2 and so on" if design.prefix else f"{design.zone} and {design.half}"
        )
        message = (
            f"{pupils.sources.text(0)}, line {pupils.lines[0]}: `replicates` needs a weight column and the columns "
            f"{wanted}. Add them, or set `replicates` only for the series that have them."
        )
        pupils.problems.append(Problem(kind="replicates", message=message))
        return None
    if design.prefix is None:
        return _jackknife(pupils, design, weights)
    replicates = np.empty((len(columns), len(pupils)))
    for values, number in zip(replicates, sorted(columns, key=int), strict=True):
        header = f"{design.prefix}{number}"
        values[:] = _numbers(pupils, header, columns[number])
        pupils.report("replicates", header, columns[number], ~(values >= 0), "is not a weight. Give zero or more.")
    ratios = replicates.T / weights[:, None]
    if design.fay is not None:
        stated, factor = f"fay: {design.fay:g}", 1 / (len(columns) * (1 - design.fay) ** 2)
    elif design.multiplier:
        stated, factor = f"multiplier: {design.multiplier:g}", design.multiplier
    else:
        # Files fill up their columns with copies of the full weight, which drop nobody.
        count = max((ratios == 0).any(axis=0).sum(), 2) if (ratios == 1).all(axis=0).any() else len(columns)
        stated, factor = f"jackknife: {design.jackknife}", 1 - 1 / count if design.jackknife == "jk1" else 1
    if (ratios >= 0).all() and (seen := _contradiction(ratios, design, factor)):
        message = (
            f"{pupils.sources.text(0)}: the replicate weights {design.prefix}1 and so on do not fit `{stated}`, so "
            f"errors would be wrong. {seen} Check the survey's manual, and correct `replicates` in anchorline.yml."
        )
        pupils.problems.append(Problem(kind="replicates", message=message))
    return replicates.T, factor


def _contradiction(ratios: Floats, design: Replicates, factor: float) -> str | None:
    """What the weights look like, if not like the design. `ratios` (pupils, replicates) are to the full weights.

    In every design, a pupil's squared deviations from 1 sum to about 1 / factor. Adjusting for non-response or to known
    totals blurs that, but leaves the zeros alone.
    """
    if abs(np.median(ratios.mean(axis=1)) - 1) > 0.6:
        return "They are not on the scale of the weight column: give whole weights, not factors or rescaled ones."
    squares = ((ratios - 1) ** 2).sum(axis=1)
    # Pupils who were certain to be drawn hardly move.
    is_moved = squares > np.quantile(squares, 0.95) / 10
    if not is_moved.any():
        return "They equal the full weights."
    ratios, square, count = ratios[is_moved], np.median(squares[is_moved]), ratios.shape[1]
    zeros, size = (ratios == 0).sum(axis=1), np.median(np.abs(ratios - 1))
    is_each_dropped = (zeros == 1).mean() > 0.9
    fits = {
        "jackknife: jk1": is_each_dropped and square * (1 - 1 / count) < 1.45,
        # The first pupils of a year may all be in dropped halves.
        "jackknife: jk2": 0.6 < square < 1.45
        and size < 0.25
        and not (is_each_dropped and (ratios == 0).any(axis=0).mean() > 0.5),
        "fay: 0": 0.3 < zeros.mean() / count < 0.7,
    }
    if design.multiplier:
        is_met = 0.1 < factor * square < 10  # wide, since it may hold a finite population correction
    elif design.fay:
        sizes = np.array([size, np.sqrt(squares[is_moved].mean() / count)]) / (1 - design.fay)
        is_met = not zeros.any() and bool((np.abs(np.log(sizes)) < 0.12).any())
    else:
        is_met = fits[f"jackknife: {design.jackknife}" if design.jackknife else "fay: 0"]
    if is_met:
        return None
    other = f"fay: {1 - size:.1f}" if not zeros.any() and 0.05 < size < 0.95 else f"multiplier: {1 / square:.2g}"
    return f"They look like `{next((name for name, is_fit in fits.items() if is_fit), other)}`."


def _jackknife(pupils: Pupils, design: Replicates, weights: Floats) -> tuple[Floats, float] | None:
    """Each replicate doubles one half of one zone and drops the other."""
    zone, half = pupils.replicates["zone"], pupils.replicates["half"]
    pupils.report("replicates", str(design.zone), zone, zone.is_blank, "is not a zone. Give every pupil one.")
    halves = ["1", "2"] if half.is_in(["2"]).any() and not half.is_in(["0"]).any() else ["0", "1"]
    pupils.report("replicates", str(design.half), half, ~half.is_in(halves), "is not a half of a zone. Write 0 or 1.")
    zones = zone.mapped(lambda text: text.zfill(10)).ranks()
    if (is_over := zones >= limits.JACKKNIFE_ZONES).any():
        remedy = f"is past the limit of {limits.JACKKNIFE_ZONES:,} zones. Check that this is the column of zones."
        pupils.report("replicates", str(design.zone), zone, is_over, remedy)
        return None
    is_doubled = half.is_in(["1"])
    sides = [is_doubled, ~is_doubled][: design.per_zone]
    replicates = np.tile(weights[:, None, None], (1, len(sides), zones.max() + 1))
    for side, is_kept in enumerate(sides):
        replicates[np.arange(len(pupils)), side, zones] *= 2 * is_kept
    return replicates.reshape(len(pupils), -1), 1 / len(sides)


def _numbers(pupils: Pupils, header: str, column: Column) -> Floats:
    """NaN where the text is not a finite number. A point or comma is a decimal mark."""

    def matches(pattern: str) -> NDArray[np.bool_]:
        return pc.match_substring_regex(column.texts, pattern).to_numpy(zero_copy_only=False)[column.codes]

    if (could_be_thousands := matches(r"^[1-9]\d{0,2}[.,]\d{3}$")).any():
        is_all_whole = (could_be_thousands == matches("[.,]")).all() and matches(r"^\d{3}$").mean() > 0.05
        if is_all_whole or (matches(",").any() and matches(r"\.").any()):
            remedy = "could have a decimal mark or a thousands separator. Save weights with a decimal point only."
            pupils.report("number", header, column, could_be_thousands, remedy)
    texts = pc.if_else(pc.match_substring_regex(column.texts, NUMBER), column.texts, "nan")
    numbers = pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)[column.codes]
