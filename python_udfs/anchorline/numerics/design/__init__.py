"""A cohort's responses, and how its pupils were sampled and got their items."""
