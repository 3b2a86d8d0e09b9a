"""Content planning: which facts of a large graph a paragraph states, and how they are grouped into sentences.

Training reads `descriptions`, cuts them into `sentence_pairs` by `pruning`, and fits the `planner` in `learning`.
Generating then writes `paragraphs` one planned sentence at a time.
"""
