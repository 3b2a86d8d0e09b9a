"""What each name, number and relation of the data says, before any text is seen."""
