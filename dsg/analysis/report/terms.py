"""The words that a page uses, and what each means. A page explains a term beside the table that shows it."""

#: The title of each kind of finding, and its meaning.
KINDS = {
    "name": ("Name", "a name that the data lacks"),
    "number": ("Number", "a figure that the data neither has nor yields"),
    "unit": ("Unit", "a figure in the wrong unit"),
    "date": ("Date", "a date that the data lacks"),
    "field": ("Wrong field", "a value of the data that is, or may be, said of another field"),
    "polarity": ("Yes, no or unknown", "the opposite of the data, or a claim about an empty field"),
    "relation": ("Relation", "the data's values, joined in a way that it does not give"),
    "word": ("Single word", "a word that nothing backs"),
    "phrase": ("Phrase", "several words that nothing backs"),
    "banned": ("Banned phrase", "wording that the glossary bans"),
    "learned": ("Like marked wording", "words that were rejected in a review"),
}

#: By a verdict, a severity, a way to differ from the baseline, or the key of a score.
MEANINGS = {kind: meaning for kind, (_, meaning) in KINDS.items()} | {
    "fail": "an error, a required field left out, or an empty or cut text",
    "review": "a doubt, a repeat, a fact left out, or a claim that nothing has checked",
    "pass": "every claim was checked, and nothing was found",
    "error": "the data contradicts it, or lacks this specific claim",
    "doubt": "it may be wrong, or nothing has checked it",
    "wording": "the two texts are not the same",
    "findings": "other words are marked in them",
    "triples": "one says a fact that the other leaves out",
    "better": "nearer to pass",
    "worse": "nearer to fail",
    "unsupported_share": "words that the data does not back",
    "coverage": "facts of the data that the texts say",
    "repetition": "texts that repeat themselves",
    "length": "words in an average text",
    "bleu": "runs of words shared with a reference, from 0 to 100",
    "chrf++": "runs of letters and words shared, from 0 to 100",
    "nist": "like BLEU, but rare words count more, and it has no fixed top",
    "meteor": "words shared, with stems and synonyms, from 0 to 1",
    "rouge_l": "the longest sequence of words shared, from 0 to 1",
    "cider": "distinctive words shared, from 0 to 10",
    "parent": "agreement with both the references and the data, from 0 to 1",
    "parent_precision": "how much of a text those two back",
    "parent_recall": "how much of those two a text says",
    "ter": "edits that turn a text into a reference, per 100 words",
}
