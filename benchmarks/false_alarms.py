"""How often the guards against misreadings stop good data.

python benchmarks/false_alarms.py SERIES [FILE ...]: so many simulated series of each design and size, and real exports.
"""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import designs
from support.input_models import InputModels
from support.studies import StudyFolder

GUARDS = {
    "options": "from qa_patterns where is_like_options",
    "twice": "from qa_patterns where twin is not null",
    "background": "from qa_items where is_like_background",
    "maxima": "from qa_columns where is_like_maximum",
    "zeros": "from qa_pupils where has_many_zeros",
    "wrong key": "from qa_booklets where is_unlike_others",
}
SIZES = (60, 300, 3000)


def rubrics(rng, pupils, items=12, top=4):
    """Marked essays, with uneven and disordered steps."""
    theta, slopes = rng.normal(size=(pupils, 1, 1)), rng.uniform(0.2, 1.3, (items, 1))
    steps = np.c_[np.zeros(items), rng.normal(np.linspace(-1.5, 1.5, top), 0.8, (items, top))]
    scores = (slopes * (theta - steps).cumsum(axis=2) + rng.gumbel(size=(pupils, items, top + 1))).argmax(axis=2)
    return {2014: pd.DataFrame(scores).add_prefix("q").assign(year=2014)}


def in_files(design, count):
    """As when each class or region sends its own, and they differ in ability."""
    frame = design.frames()[2014]
    frame = frame.iloc[np.argsort(design.abilities[0] + np.random.default_rng(0).normal(size=len(frame)))]
    return {number: frame.iloc[rows] for number, rows in enumerate(np.array_split(np.arange(len(frame)), count))}


def stated(design):
    """With each pupil's form in a column."""
    sizes = [responses.form_sizes for responses in design.responses]
    frames = zip(design.frames().items(), sizes, strict=True)
    return {year: frame.assign(form=np.repeat(range(len(own)), own)) for (year, frame), own in frames}


STUDIES = {
    **{name: lambda *given, own=own: stated(own(*given)) for name, own in designs.DESIGNS.items()},
    "very easy": lambda rng, pupils: designs.plain(rng, pupils, centre=-2.5).frames(),
    "very hard": lambda rng, pupils: designs.plain(rng, pupils, centre=2.5).frames(),
    "three files": lambda rng, pupils: in_files(designs.plain(rng, pupils, guessing=0.2), 3),
    "rubrics": rubrics,
    "many rubrics": lambda rng, pupils: rubrics(rng, pupils, items=40, top=5),
}


def alarms(study):
    models = InputModels(study)
    return Counter(name for name, query in GUARDS.items() if models.rows(query))


def simulated(make, pupils, series):
    """The series that each guard stops. All are tried at once, and one by one only if any is stopped."""

    def tried(numbers):
        with tempfile.TemporaryDirectory() as folder:
            study = StudyFolder(folder)
            for number in numbers:
                frames = make(np.random.default_rng(number), pupils)
                study.add({f"{number} {name}": frame.assign(subject=f"s{number}") for name, frame in frames.items()})
            return alarms(study)

    return sum((tried([number]) for number in range(series)), Counter()) if tried(range(series)) else Counter()


if __name__ == "__main__":
    series, *files = sys.argv[1:]
    for name, make in STUDIES.items() if int(series) else []:
        print(name, {pupils: dict(simulated(make, pupils, int(series))) for pupils in SIZES}, flush=True)
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(file, (study := StudyFolder(folder)).exports)
            print(Path(file).name, dict(alarms(study)), flush=True)
