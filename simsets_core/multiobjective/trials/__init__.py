"""A trial's data: its mapping, its patients and its arms."""
