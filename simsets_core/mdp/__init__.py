"""Models, exact solutions, sampling and comparisons. Nothing here knows any medicine."""
