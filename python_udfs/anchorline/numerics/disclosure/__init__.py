"""Which groups of a cohort may be published."""
