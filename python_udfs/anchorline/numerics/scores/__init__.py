"""Pupils' own scores."""
