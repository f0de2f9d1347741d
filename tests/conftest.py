import pytest
from filelock import FileLock

from support.studies import StudyFolder, simulated_frames


@pytest.fixture(scope="session")
def built_study(tmp_path_factory, worker_id):
    """Three simulated years with gender, built once for all test processes. Read it, or copy it to change it."""
    root = tmp_path_factory.getbasetemp()
    folder = (root if worker_id == "master" else root.parent) / "built_study"
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return StudyFolder(folder)
        return StudyFolder(folder, simulated_frames()).build()
