"""The gates, for SQL."""

from anchorline.gates.gate import judge
from anchorline.study import Study
from anchorline.udfs.declare import rows, udf


@udf("varchar", "varchar", returns=rows("place integer, profile varchar, message varchar"))
def gate(name: str, profiles: str) -> list[dict[str, object]]:
    """A row for each failure. `profiles` is a JSON object with each profile's rows."""
    failures = judge(name, profiles, Study.from_environment().work)
    return [{"place": place, "profile": profile, "message": text} for place, (profile, text) in enumerate(failures)]
