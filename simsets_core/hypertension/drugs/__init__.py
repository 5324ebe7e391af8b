"""BP drugs: the formulary, doses as prescribers write them, and counts of unnamed drugs."""
