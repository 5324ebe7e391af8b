"""Charts for one patient."""
