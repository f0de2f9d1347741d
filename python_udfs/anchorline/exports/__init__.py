"""Users' files to rows: exports, items.csv, reported.csv and item banks."""
