import shutil

import pandas as pd
import pyarrow as pa
import pytest

from anchorline.udfs.convert import arrow_type, to_arrow
from anchorline.udfs.members import CELLS
from anchorline.udfs.store import Store
from support.studies import StudyFolder, simulated_frames

SCORES = "select year, pupil_id, score from pupil_scores order by all"


def test_equal_values_share_a_file_and_an_empty_one_needs_none(tmp_path):
    store, kind = Store(lambda: tmp_path), arrow_type(CELLS)
    values = [[3, 1], [], [3, 1], [1, 3]]
    names = pa.concat_arrays([to_arrow(store.stowed({"cell_id": own}, kind), kind) for own in values])
    assert [store.fetched(name)["cell_id"].to_pylist() for name in names] == values
    assert names[0] == names[2] and not names[1].is_valid and len(list(tmp_path.iterdir())) == 2


@pytest.mark.long
def test_damaged_files_are_made_again_and_outdated_ones_go(tmp_path):
    frames = simulated_frames(pupils=300)
    study = StudyFolder(tmp_path, frames, publish="manual").build()
    stored, scores = study.folder / "work" / "stored", study.private(SCORES)
    for path in stored.iterdir():
        path.write_bytes(path.read_bytes().replace(b"0101", b"1111"))
    study.build()
    assert all(Store(lambda: stored).is_sound(path.name) for path in stored.iterdir())
    pd.testing.assert_frame_equal(study.private(SCORES), scores)

    newest = max(study.exports.iterdir())
    for pupil_id, is_gone in (("forgotten", False), ("remembered", True)):
        changed = pd.read_csv(newest, dtype=str)
        changed.loc[0, "pupil_id"] = pupil_id
        changed.to_csv(newest, index=False)
        study.build()
        assert any(b"forgotten" in path.read_bytes() for path in stored.iterdir()) != is_gone

    shutil.rmtree(stored)
    assert len(study.private(SCORES)) == len(scores)
