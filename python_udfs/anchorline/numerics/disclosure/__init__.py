"""Which pupils are counted, and which sets of them may be shown."""
