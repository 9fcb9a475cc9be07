"""Video files, streams and webcams, read as one event per vehicle."""
