"""The errors that a command reports without a traceback."""

# dbt hands on only the text of an error, so these marks are how a refusal is told from a crash.
OPENING = "Refused:"
CLOSING = "Nothing was published."


class Failure(Exception):
    """Something other than the input went wrong."""

    exit_code, outcome = 1, "failed"


class Refusal(Exception):
    """Data or settings that Anchorline will not build on. Each reason names the cause and the remedy."""

    exit_code, outcome = 3, "refused"
    closing = CLOSING

    def __init__(self, *reasons: str) -> None:
        super().__init__(*reasons)
        self.reasons = reasons

    def __str__(self) -> str:
        return "\n".join([OPENING, *(f"- {reason}" for reason in self.reasons), self.closing])
