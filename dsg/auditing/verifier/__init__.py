"""The verifier decides what a text means: which of its words the facts do not support, and which facts it says."""
