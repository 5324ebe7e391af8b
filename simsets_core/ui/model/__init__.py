"""The parts of the Your model page."""
