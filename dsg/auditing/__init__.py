"""The audit of one text: what it invents, omits and repeats. `Auditor` is the way in."""
