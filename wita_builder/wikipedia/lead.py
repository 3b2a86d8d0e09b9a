"""From a page to its lead, or to the reason why it has none."""

import re

import msgspec

from dsg.text.locales import MONTHS
from wita_builder.wikipedia.marks import ANY_MARK, BOLD, UNKNOWN, Link, Span, unmark
from wita_builder.wikipedia.pages import Page, extracted_paragraph
from wita_builder.wikipedia.sentence_ends import split_sentences
from wita_builder.wikipedia.site import Site
from wita_builder.wikipedia.tidy import has_gap, squeeze, tidy
from wita_builder.wikipedia.wikitext import first_paragraph

MAX_SENTENCE_CHARACTERS = 2000

_LIST_TITLE = re.compile(r"(?:Lists?|Index|Outline|Glossary|Timeline) of |Liste (?:de|der|des|von) ")
_DATE_TITLE = re.compile(rf"\d{{1,4}}s?(?: BC)?|AD \d+|(?:{'|'.join(MONTHS)}) \d{{1,4}}")
_INDEX_TEMPLATE = re.compile(
    r"\{\{\s*(?:(?P<set_index>surname|given name|set index(?: article)?|sia|(?:ship|mountain|lake|road) ?index)"
    r"|(?!italic)[\w -]{0,30}disambig(?:uation)?|dab|disamb|hndis|geodis|numberdis|begriffsklärung|homonymie)\s*[|}]",
    re.I,
)
_REFERS = re.compile(r"\b(?:may|can|could|might)(?: \w+)? (?:refer to|mean|stand for)\b[^.]{0,40}:|\brefers? to ?:?$")
_MARKUP = re.compile(
    r"\[\[|\]\]|\{\{|\}\}|\{\||\|\}|''|</?[a-zA-Z][^<>]*>|<!--|-->|<ref|__[A-Z]+__|\w ?=[^|]{0,80}\||\bthumb\|"
)
_FINISHED = re.compile(r"[.!?。।][\"'”’»)]*$")


class Lead(msgspec.Struct, gc=False):
    """An article's first sentence or paragraph, with its links and the spans in bold type."""

    title: str
    page_id: int | None
    revision_id: int | None
    text: str
    links: list[Link]
    bold: list[Span]


def read_lead(page: Page, site: Site, whole_paragraph: bool = False) -> Lead | str:
    """The lead of an article, or the name of a reason for leaving it out.

    A whole paragraph stops before the first sentence that cannot be rendered.
    """
    if reason := _kind_of_index(page):
        return reason
    paragraph, targets = (extracted_paragraph if page.is_extracted else first_paragraph)(page.text, site)
    sentences: list[str] = []
    for sentence in split_sentences(paragraph, site.language):
        sentence = tidy(sentence.strip())
        if reason := _fault(sentence):
            break
        sentences.append(squeeze(sentence))
        if not whole_paragraph:
            break
    if not sentences:
        return reason or "no_lead"
    return Lead(page.title, page.id, page.revision_id, *unmark(" ".join(sentences), targets))


def _kind_of_index(page: Page) -> str:
    if _LIST_TITLE.match(page.title):
        return "list"
    if _DATE_TITLE.fullmatch(page.title):
        return "date_page"
    # The marking template stands at the foot of the page, or now and then at its head.
    ends = page.text if len(page.text) < 3000 else page.text[:500] + page.text[-2500:]
    if page.title.endswith("(disambiguation)") or "__DISAMBIG__" in ends:
        return "disambiguation"
    marker = _INDEX_TEMPLATE.search(ends)
    return (marker.lastgroup or "disambiguation") if marker else ""


def _fault(sentence: str) -> str:
    text = ANY_MARK.sub("", sentence).strip()
    if len(text) > MAX_SENTENCE_CHARACTERS:
        return "sentence_too_long"
    if UNKNOWN in sentence:
        return "unknown_template"
    if _REFERS.search(text):
        return "disambiguation"
    if _MARKUP.search(text) or text.count("(") != text.count(")"):
        return "broken_markup"
    # A stub may lack its full stop, but a caption or a line that introduces a list is no sentence.
    finished = _FINISHED.search(text) or (BOLD in sentence and text[-1:].isalnum() and text.count(" ") >= 3)
    starts_well = text[:1] not in ",;:)" and (
        not text.partition(" ")[0].islower() or BOLD in sentence or text[:1] > "z"
    )
    if not (finished and starts_well) or (" " not in text and text.isascii()):
        return "no_sentence"
    return "words_missing" if has_gap(sentence) else ""
