"""The gates, for SQL."""

from pathlib import Path

from anchorline.gates.gate import judge
from anchorline.study import Study
from anchorline.udfs.declare import rows, udf


@udf("varchar", "varchar", "varchar", returns=rows("place integer, profile varchar, message varchar"))
def gate(name: str, profiles: str, folder: str | None) -> list[dict[str, object]]:
    """A row for each failure. `profiles` is a JSON object with each profile's rows."""
    failures = judge(name, profiles, Study(Path(folder)).work if folder else None)
    return [{"place": place, "profile": profile, "message": text} for place, (profile, text) in enumerate(failures)]
