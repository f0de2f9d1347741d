"""The settings that `anchorline init` guesses from a study's files."""
