"""A trial's pictures."""
