"""From the cells of a table to checked lists of outcomes and rewards."""
