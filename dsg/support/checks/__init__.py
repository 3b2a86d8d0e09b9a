"""Step 3: give findings. Each module looks for one kind of error in a text whose values have been matched."""
