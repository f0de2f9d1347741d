"""anchorline init"""

import shutil
from pathlib import Path
from typing import Any

from anchorline.project import PACKAGE
from anchorline.refusal import Refusal
from anchorline.study import Study


def run(folder: Path) -> dict[str, Any]:
    study = Study(folder)
    try:
        study.exports.mkdir(parents=True, exist_ok=True)
        if study.settings.exists():
            print(f"{study.settings} is there already, and was left as it is.")
        else:
            shutil.copyfile(PACKAGE / "settings" / "template.yml", study.settings)
    except OSError as error:
        raise Refusal(f"{folder} cannot be made a study folder: {error.strerror}. Choose another.") from None
    message = f"Put the response files in {study.exports}, look over {study.settings}, and run `anchorline build`."
    print(message)
    return {"outcome": "initialised", "message": message}
