"""One module for each command of `anchorline`."""
