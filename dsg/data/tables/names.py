"""The column names that tell a role, as `fold` spells them, likeliest first."""

TEXT = ("text", "texts", "description", "product description", "human reference", "sentence", "caption", "commentary")
#: These name a text only when their cells hold several words: `reference` may be a code, and `output` 200 W.
MAYBE_TEXT = ("ref", "reference", "references", "target", "tgt", "summary", "output", "desc")
#: A column of several words with one of these in its name is some version of the text.
TEXT_WORDS = frozenset({*TEXT, "desc", "blurb"})
#: So is a column of sentences with one of these; `body material` and `target audience` are facts.
PROSE_WORDS = frozenset({*MAYBE_TEXT, "generated", "copy", "abstract", "bio", "biography", "body"})
#: A column of sentences whose name ends in one of these is a fact, even where it is the only prose.
FACT_WORDS = frozenset(
    word + ending
    for word in (
        *("warning", "caution", "precaution", "hazard", "allergen", "ingredient", "instruction", "direction"),
        *("disclaimer", "notice", "restriction", "requirement", "condition", "term", "contraindication", "effect"),
        *("warranty", "guarantee", "policy", "safety", "care", "storage", "dosage", "advice", "address"),
    )
    for ending in ("", "s")
)
SUBJECT = ("name", "product name", "title", "product title", "product", "entity", "subject", "item name", "item")
ID = ("id", "sku", "uid", "uuid", "identifier")
LISTS = ("triples", "tripleset", "mr", "meaning representation")

KNOWN_NAMES = frozenset({*TEXT, *MAYBE_TEXT, *SUBJECT, *ID, *LISTS})

#: Spans that people marked as wrong. As a fact, they would leak the answers.
MARKED = "marked"
#: The column in which `dsg generate` writes its texts, and one that `dsg audit` always adds.
GENERATED = "generated"
AUDITED = "unsupported_share"
#: The sheet that follows the rows in an audit's workbook.
REVIEW_SHEET = "Findings to review"
#: Goes before the name of a column that we add, if the table has that name already.
PREFIX = "dsg_"
#: The key in which a written record keeps the column flags that it was read with, so that it reads the same again.
CHOICE = f"{PREFIX}columns"
#: The key in which a record of triples keeps its row's empty cells, as [head, relation].
UNKNOWN = f"{PREFIX}unknown"
