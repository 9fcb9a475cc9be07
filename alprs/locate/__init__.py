"""Finding where characters stand in a photo."""
