"""Figures straight from a user's own long table, with no study folder."""
