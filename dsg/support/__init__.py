"""Word-by-word support: how far the data backs each word of a text, with no model.

    facts/      reads and indexes the data's names, figures and fields
    matching/   finds them in a text, and records the names and figures that are not the data's
    phrases.py  joins the unbacked words into phrases

`lexical.py` runs these over a `Reading`. Training and search rest on it, and so does the audit's evidence.
"""
