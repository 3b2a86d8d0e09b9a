"""The audit of a text about a nested record. It starts from the flat reading, and revises what that found.

A text about a record of forty fields picks some, and says much else that is harmless. So words that nothing backs
are no fault here unless they make a specific claim.

    record.py      the record's fields by name, by column and by member of a list
    case.py        one text under review, and the faults found in it
    answers.py     yes, no and null fields
    hours.py       days of the week and their hours
    scopes.py      which members of a list some words speak of
    series.py      a figure's field and member; highest, lowest, ranges, means and sums
    counts.py      how many members there are, and pairs such as a score
    derived.py     differences, and other figures that follow from two
    members.py     a value, a day or a rank said of the wrong member
    measures.py    a figure with a unit against the field that is named beside it
    values.py      which of the flat reading's faults stand
    statements.py  wording that nothing backs, and the prose that may
    audit.py       runs them in order
"""
