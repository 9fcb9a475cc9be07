"""Rendering plates and fitting each method's model."""
