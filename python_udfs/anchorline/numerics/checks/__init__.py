"""Fit statistics, and trends without an item model."""
