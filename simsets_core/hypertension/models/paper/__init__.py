"""The case study of Marrero (2022): unnamed drugs, and no life after an event."""
