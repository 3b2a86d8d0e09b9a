"""What `dsg learn` adds to a verifier. All of it revises a finished audit, so the entailment model stays as it is.

limits.py      from the pairs alone: the fields that the model reads badly
features.py    what is known of each word, for
tagger.py      a small model of which words people mark, and
fitting.py     its training and cross-validation
decisions.py   findings that were accepted or rejected
folder.py      the folder that holds them
"""
