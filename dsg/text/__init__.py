"""Words, numbers, dates, units and names: pure functions of strings, which `wita_builder` shares."""
