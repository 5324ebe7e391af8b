"""From a user's table to patients' fields. Where a guess could be wrong, there is a question."""
