"""The parts of the patient's pages."""
