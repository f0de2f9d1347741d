"""Each group's distribution of ability."""
