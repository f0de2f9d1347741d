"""anchorline init"""

import re
from pathlib import Path
from typing import Any

from anchorline.commands.proposal.guess import written
from anchorline.commands.proposal.propose import propose
from anchorline.project import PACKAGE
from anchorline.refusal import Refusal
from anchorline.study import Study


def run(folder: Path) -> dict[str, Any]:
    study = Study(folder)
    template = (PACKAGE / "settings" / "template.yml").read_text(encoding="utf-8")
    try:
        study.exports.mkdir(parents=True, exist_ok=True)
        notes, guesses = propose(study)
        heading, blocks = "".join(f"# {note}\n" for note in notes), written(guesses)
        if study.settings.exists() and study.settings.read_text(encoding="utf-8", errors="replace") != template:
            print(f"{study.settings} is there already, and was left as it is.")
            if notes:
                print("", heading + "\n".join(blocks.values()), "", sep="\n")
        else:
            study.settings.write_text(heading + "\n" * bool(notes) + _filled(template, blocks), encoding="utf-8")
            print(*notes, sep="\n", end="\n" * bool(notes))
    except OSError as error:
        raise Refusal(f"{folder} cannot be made a study folder: {error.strerror}. Choose another.") from None
    if notes:
        message = f"Look over {study.settings}, and run `anchorline check`."
    else:
        message = f"Put the response files in {study.exports}, and run `anchorline init` again to propose settings."
    print(message)
    return {"outcome": "initialised", "message": message}


def _filled(template: str, blocks: dict[str, str]) -> str:
    """With each proposed setting in place of its example."""
    for setting, block in blocks.items():
        before, *after = re.split(rf"(?m)^#{setting}:.*(?:\n#  .*)*", template, maxsplit=1)
        template = before + block + after[0] if after else f"{template}\n{block}\n"
    return template
