"""Drawing programs."""
