"""A release to files and PostgreSQL."""
