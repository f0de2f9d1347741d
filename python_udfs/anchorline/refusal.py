"""The error for data or settings that Anchorline will not build on."""

# dbt hands on only the text of an error, so these marks are how a refusal is told from a crash.
OPENING = "Refused:"
CLOSING = "Nothing was published."


class Refusal(Exception):
    """Each reason names the cause and the remedy."""

    exit_code = 3

    def __init__(self, *reasons: str) -> None:
        super().__init__(*reasons)
        self.reasons = reasons

    def __str__(self) -> str:
        return "\n".join([OPENING, *(f"- {reason}" for reason in self.reasons), CLOSING])
