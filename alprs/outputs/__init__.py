"""What is done with plates: printed records, CSV rows and drawings."""
