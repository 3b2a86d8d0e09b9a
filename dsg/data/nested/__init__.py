"""Records that hold any JSON object under `data`."""
