"""One beam search, and the scorers that steer it."""
