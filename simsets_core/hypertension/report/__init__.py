"""Every sentence about a patient. The dashboard, the commands and the note all use these."""
