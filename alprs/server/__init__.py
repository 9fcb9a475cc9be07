"""The resident HTTP server of `alprs serve`. It needs the extra `serve`."""
