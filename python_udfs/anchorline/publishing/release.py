"""Makes a draft a release, now or when its embargo ends."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from anchorline.publishing import folders, ledger, postgres, record
from anchorline.publishing.database import DATABASE
from anchorline.publishing.draft import Draft
from anchorline.publishing.history import History
from anchorline.publishing.outcome import Outcome
from anchorline.publishing.tables import DICTIONARY, read_dictionary
from anchorline.refusal import Failure
from anchorline.study import Study


@contextmanager
def writing(study: Study, what: str) -> Iterator[None]:
    """For all that comes before a commit to the ledger."""
    try:
        yield
    except OSError as error:
        raise Failure(f"{what} could not be written: {error}. The last release is untouched.") from error
    finally:
        folders.discard_staging(study.ledger)


def stage_as_drafted(study: Study, public_files: set[Path]) -> Path:
    """The database is copied, since the draft's is about to get private tables."""
    staged = ledger.open_entry(study)
    for path in public_files:
        (shutil.copy if path.name == DATABASE else folders.share)(path, staged / ledger.OUTBOX)
    return staged


def commit_signed(study: Study, draft: Draft, folder: Path) -> Outcome:
    """Every format is written anew from the Parquet files, with the signature in it and nothing private."""
    from anchorline.publishing.formats import write_formats  # Slow, and most builds that settle release nothing.

    with writing(study, f"Release {draft.release_id}"):
        staged, tables = ledger.open_entry(study), read_dictionary(folder)
        for table in tables:
            shutil.copyfile(folder / f"{table.name}.parquet", staged / ledger.OUTBOX / f"{table.name}.parquet")
        *earlier, own = record.read(folder / "releases.parquet")
        signed = own | {"released_at": record.now(), "released_by": draft.signed_by}
        record.write([*earlier, signed], staged / ledger.OUTBOX)
        write_formats(tables, staged / ledger.OUTBOX)
        commit(study, staged, draft, folder)
    return published(draft)


def published(draft: Draft) -> Outcome:
    return Outcome("published", draft.release_id, f"Published release {draft.release_id}.")


def commit(study: Study, staged: Path, draft: Draft, folder: Path) -> None:
    tables = [Path(shutil.copy(path, staged)).stem for path in sorted((folder / "ledger").iterdir())]
    released_at = record.read(staged / ledger.OUTBOX / "releases.parquet")[-1]["released_at"].isoformat()
    keys = draft.input_key, draft.data_key, draft.work_key
    entry = ledger.Entry(draft.release_id, released_at, *keys, draft.files, History.of(study).format_1_files, tables)
    ledger.commit_entry(study, staged, entry)


def embargo(study: Study, draft: Draft, ends: datetime) -> Outcome:
    """It takes the place of any earlier one. Later builds change the draft, so this is a copy."""
    with writing(study, "The embargoed release"):
        staged, earlier = ledger.open_entry(study), folders.numbered(_embargoes(study))
        for name in [DICTIONARY, *(f"{table.name}.parquet" for table in read_dictionary(study.draft))]:
            shutil.copy(study.draft / name, staged)
        shutil.copytree(study.draft / "ledger", staged / "ledger")
        replace(draft, embargo_ends=ends.isoformat()).write(staged)
        folders.commit(staged, _embargoes(study) / str(1 + int(earlier[-1].name if earlier else 0)))
    message = (
        f"Release {draft.release_id} is embargoed until {ends.isoformat(' ', 'minutes')}. "
        "The first build or publish after that releases it."
    )
    return Outcome("embargoed", draft.release_id, message)


def embargoed(study: Study) -> tuple[Draft, Path] | None:
    """Any release made since has taken its place."""
    for folder in folders.numbered(_embargoes(study))[-1:]:
        if (draft := Draft.read(folder)) and draft.base == History.of(study).base:
            return draft, folder
    return None


def cancel_embargo(study: Study, reason: str) -> None:
    staged = folders.open_staging(study.ledger)
    (staged / "cancelled.json").write_text(json.dumps([reason, History.of(study).base]))
    folders.commit(staged, _embargoes(study) / str(1 + int(folders.numbered(_embargoes(study))[-1].name)))


def was_cancelled(study: Study, reason: str) -> bool:
    notes = [folder / "cancelled.json" for folder in folders.numbered(_embargoes(study))[-1:]]
    return any(note.exists() and json.loads(note.read_text()) == [reason, History.of(study).base] for note in notes)


def settle(study: Study) -> Outcome | None:
    """Finishes whatever a kill left, and makes the release whose embargo has ended."""
    catch_up(study)
    draft, folder = embargoed(study) or (None, None)
    if draft and folder and datetime.fromisoformat(draft.embargo_ends or "") <= datetime.now(UTC):
        outcome = commit_signed(study, draft, folder)
        catch_up(study)
        return outcome
    return None


def catch_up(study: Study) -> None:
    try:
        ledger.catch_up(study)
    except OSError as error:
        raise Failure(
            f"{study.published} could not be brought up to date: {error}. The next command tries again."
        ) from error
    waiting = embargoed(study)
    for folder in folders.numbered(_embargoes(study)):
        is_newest_note = folder == folders.numbered(_embargoes(study))[-1] and not Draft.read(folder)
        if not is_newest_note and not (waiting and folder == waiting[1]):
            folders.remove(folder, study.ledger)


def deliver(study: Study) -> None:
    """Brings published/ and PostgreSQL up to the newest release, which an earlier command may have failed to do."""
    catch_up(study)
    try:
        if study.latest.exists():
            postgres.load_if_configured(study.latest)
    except postgres.LoadFailed as failure:
        raise Failure(
            f"The release is in {study.latest}, but PostgreSQL did not get it: {failure} The next build tries again."
        ) from None


def _embargoes(study: Study) -> Path:
    return study.ledger / "embargoed"
