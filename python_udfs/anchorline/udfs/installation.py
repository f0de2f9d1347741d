"""What SQL needs to know about the code that runs it."""

from anchorline import project
from anchorline.udfs.declare import udf


@udf(returns="varchar")
def code_fingerprint() -> str:
    return project.code_fingerprint()
