"""A language model as the writer: what it is shown, what is made of its replies, and when it is asked again."""
