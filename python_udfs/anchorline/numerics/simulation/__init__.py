"""Tests with a known truth."""
