"""The dbt project that belongs to this installation."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parent
_CHECKOUT = PACKAGE.parents[1]
# A wheel carries the dbt project inside the package.
PROJECT = PACKAGE / "dbt_project" if (PACKAGE / "dbt_project").is_dir() else _CHECKOUT

_LIBRARIES = ("anchorline", "dbt-core", "dbt-duckdb", "duckdb", "great-expectations", "numba", "numpy", "scipy")


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def code_fingerprint() -> str:
    """Changes whenever a stored intermediate result could have come out otherwise."""
    digest = hashlib.sha256(repr(versions()).encode())
    sources = [*PACKAGE.rglob("*.py"), *PROJECT.glob("macros/**/*.sql"), *PROJECT.glob("expectations/*")]
    for path in sorted(sources):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
