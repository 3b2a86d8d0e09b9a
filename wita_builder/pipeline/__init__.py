"""Runs a stage in batches, on any number of workers, so that it survives being killed."""
