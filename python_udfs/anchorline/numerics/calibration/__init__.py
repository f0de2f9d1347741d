"""Marginal maximum likelihood for items and populations."""
