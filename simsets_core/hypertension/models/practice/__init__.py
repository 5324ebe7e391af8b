"""Today's practice: named drugs, their harms, and life after an event."""
