"""A trained model in use: its folder, its assets, and the texts that it writes."""
