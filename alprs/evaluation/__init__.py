"""Scoring readers against labelled photos."""
