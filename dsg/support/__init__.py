"""The evidence for one pair of data and text. `lexical.py` runs three steps over a `Reading`, and `pair.py` sums up.
`judge.py` adds the verifier, for many texts at a time.

    1. facts/      reads the data's values
    2. matching/   matches the text's values to fields
    3. checks/     gives findings

What decides what:

    omitted, coverage    matching/mentions.py; for yes/no fields, checks/polarity.py
    number, unit, date   matching/figures.py, and matching/times.py for times of day
    name, word           checks/wrong_words.py
    field                checks/fields.py; checks/axes.py for `W x H`, and checks/prices.py for `was ... now`
    polarity             checks/polarity.py, which verifier/answers.py may overrule
    phrase               checks/phrases.py
    relation             verifier/triples.py, which also revises omitted; verifier/wordings.py clears phrases
    repeated             checks/repetition.py

For nested data, `nested/` then revises these findings, and adds its own.
"""
