"""Writes the simulated responses that make_results.R reads. Run both from this folder."""

import numpy as np
import pandas as pd

from anchorline.numerics.simulation.series import AnchorDesign, draw_series

rng = np.random.default_rng(7)
design = AnchorDesign(items=12, anchors=6, anchor_pupils=400, anchor_lifetime=3, partial_credit_every=4)
abilities = [rng.normal(mean, sd, 800) for mean, sd in ((0, 1), (0.4, 1.2), (1.0, 1.4))]
series = draw_series(rng, design, abilities)
frames = [
    pd.DataFrame(form.scores, columns=[series.names[item] for item in form.items], dtype="Int8").assign(year=year)
    for year, cohort in enumerate(series.cohorts, start=2014)
    for form in cohort.forms
]
frame = pd.concat(frames, ignore_index=True)
scores = frame.drop(columns="year").mask(rng.random((len(frame), len(series.names))) < 0.03)
pupils = frame[["year"]].assign(weight=rng.integers(1, 5, len(frame)), school=np.arange(len(frame)) % 40)
pd.concat([pupils, scores], axis=1).to_csv("responses.csv", index=False)
