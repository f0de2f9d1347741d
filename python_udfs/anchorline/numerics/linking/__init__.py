"""Puts the cohorts of a series on one scale."""
