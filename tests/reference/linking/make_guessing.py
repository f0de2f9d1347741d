"""Writes guessing.csv, and the items that Anchorline finds open, for make_item_models.R.   python make_guessing.py"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.inputs import Rules

sys.path.append(str(Path(__file__).parents[2]))
from support.chains import REFERENCE, mirt_sample
from support.designs import Bank

rng = np.random.default_rng(3)
bank, frames = Bank(rng, guessing=0.2), []
anchors = bank.new(10)
for year, mean, sd in ((2014, 0, 1), (2015, 0.4, 1.1), (2016, -0.2, 0.9)):
    form = bank.form(rng.normal(mean, sd, 1000), anchors, bank.new(10))
    frames.append(pd.DataFrame(form.scores, columns=form.items, dtype="Int8").add_prefix("q").assign(year=year))
pd.concat(frames).to_csv(REFERENCE / "guessing.csv", index=False)

names, cohorts = mirt_sample(file="guessing.csv")
links = calibrate_chain(cohorts, Rules(item_model="3pl", population="normal", drift="keep")).links
found = {names[item.number] for link in links for item in link.items if not item.values.guessing[0]}
(REFERENCE / "open_items.txt").write_text("\n".join(sorted(found)) + "\n")
