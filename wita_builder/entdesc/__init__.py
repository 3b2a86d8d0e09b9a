"""ENT-DESC (Cheng et al., 2020): an entity's first paragraph, with the graph between it and its topics."""
