"""Naming characters by their pixel transitions."""
