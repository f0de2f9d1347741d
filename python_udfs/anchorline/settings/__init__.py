"""anchorline.yml: what it may say, and what holds for each series."""
