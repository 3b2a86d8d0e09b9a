"""The HTTP server of `dsg serve`."""
