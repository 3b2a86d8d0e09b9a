"""Each module looks for one kind of error in a `Reading`."""
