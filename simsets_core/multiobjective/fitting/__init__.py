"""Non-deterministic fitted-Q on a trial, and what it finds."""
