"""Separating characters from their background."""
