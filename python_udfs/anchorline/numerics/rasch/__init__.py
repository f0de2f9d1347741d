"""Rasch equating of a pre-test and a post-test, in logits."""
