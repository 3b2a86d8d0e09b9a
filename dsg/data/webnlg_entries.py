"""From WebNLG's entries to examples, whether they come as XML or as the rows of the Hugging Face hub."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from dsg.data.cells import cell_text, excerpt, plain
from dsg.data.example import Example, Triple
from dsg.data.objects import Objects
from dsg.data.places import Oddities, at
from dsg.data.records import to_texts
from dsg.data.triples import to_triples
from dsg.errors import DSGError
from dsg.files import printable
from dsg.text.camel import relation_words

logger = logging.getLogger(__name__)

_UNMARKED = "en"
# "Tolby"@en, "1533.0"^^xsd:double or "90.0"^^<http://dbpedia.org/datatype/minute>
_LITERAL = re.compile(r'"(.*)"(?:(?P<words>@[\w-]+)|\^\^<[^<>]*/datatype/(?P<unit>\w+)>|\^\^\S+)', re.S)
_TRIPLE_SETS = {"modified_triple_sets": "mtriple_set", "original_triple_sets": "otriple_set"}


class Entry(NamedTuple):
    """`file` is the one that it was published in. `texts` are (language, text), with "" for an unmarked language."""

    place: str
    file: str
    id: str
    modified: Any
    original: Any
    texts: list[tuple[str, Any]]
    extra: Mapping[str, Any]


def to_examples(entries: Iterable[Entry], name: str, language: str | None) -> Iterator[Example]:
    """Take the texts in `language`. Without one, all texts must be in the same."""
    oddities, overlap, languages = Oddities(), _Overlap(), Counter[str]()
    wanted = language and language.strip().lower()
    for entry in entries:
        with at(entry.place):
            texts = [(code.lower() or _UNMARKED, text) for code, given in entry.texts for text in to_texts(given)]
            languages.update(code for code, _ in texts)
            if not wanted and len(languages) > 1:
                raise DSGError(f"the texts are in {' and '.join(sorted(languages))}. Choose one with --language.")
            triples = to_triples(entry.modified) or tuple(map(_without_rdf, to_triples(entry.original)))
        if triples and not entry.modified:
            oddities.add(entry.place, "the entry has no modified triples, so its first set of original ones is read.")
        overlap.add(entry.file, triples)
        chosen = tuple(text for code, text in texts if code == (wanted or code))
        yield Example(entry.id, triples, chosen, extra=entry.extra)
    if wanted and languages and wanted not in languages:
        raise DSGError(
            f"{name} has no text in {language!r}, only in {', '.join(sorted(languages))}. "
            f"Choose one of those with --language; a text without `lang` counts as {_UNMARKED}."
        )
    if wanted and (others := languages.total() - languages[wanted]):
        logger.info("%s: passed over %d texts that are not in %s", name, others, wanted)
    oddities.warn()
    overlap.warn(name)


def _without_rdf(triple: Triple) -> Triple:
    """Write a literal as the modified triples do."""
    if not (literal := _LITERAL.fullmatch(triple.tail)):
        return triple
    tail = f'"{literal[1]}"' if literal["words"] else literal[1]
    return triple._replace(tail=f"{tail} ({relation_words(literal['unit'])})" if literal["unit"] else tail)


class _Overlap:
    """Finds files that mostly repeat others, as those of the published test folders do."""

    def __init__(self) -> None:
        self._first_file: dict[int, str] = {}
        self._sizes: Counter[str] = Counter()
        self._shared: Counter[tuple[str, str]] = Counter()

    def add(self, file: str, triples: Collection[Triple]) -> None:
        if file and triples:
            self._sizes[file] += 1
            if (first := self._first_file.setdefault(hash(frozenset(triples)), file)) != file:
                self._shared[file, first] += 1

    def warn(self, name: str) -> None:
        repeats = [
            f"{count:,} of {file} are in {first}"
            for (file, first), count in self._shared.items()
            if 2 * count > min(self._sizes[file], self._sizes[first])
        ]
        if repeats:
            logger.warning(
                "warning: %s holds entries several times, and each copy counts: %s. Give one of these alone.",
                name,
                printable("; ".join(repeats[:4]) + ("; ..." if len(repeats) > 4 else "")),
            )


def is_hub_layout(keys: Collection[str]) -> bool:
    """Whether rows are those of the hub's `web_nlg`, or of GEM's."""
    is_gem = "input" in keys and ("webnlg_id" in keys or "webnlg-id" in keys)
    return "triples" not in keys and (is_gem or any(key in keys for key in _TRIPLE_SETS))


def hub_entries(rows: Objects) -> Iterator[Entry]:
    """The entries in rows of either layout."""
    for number, (place, row) in enumerate(rows, 1):
        with at(place):
            entry = _from_gem(place, row) if "input" in row else _from_hub(place, row)
        yield entry._replace(id=entry.id or str(number))


def _from_gem(place: str, row: Mapping[str, Any]) -> Entry:
    """A training row has one `target`. The others have `references`, of which `target` is the first."""
    texts = to_texts(row.get("references")) or to_texts(row.get("target"))
    extra = {key: value for key, value in row.items() if key not in ("gem_id", "input", "target", "references")}
    identifier = cell_text(row.get("gem_id")) or cell_text(row.get("webnlg-id"))
    return Entry(place, "", identifier, plain(row["input"]), None, [("", texts)], extra)


def _from_hub(place: str, row: Mapping[str, Any]) -> Entry:
    firsts = ([plain(each.get(inner)) for each in _items(row, key)[:1]] for key, inner in _TRIPLE_SETS.items())
    modified, original = (first[0] if first else None for first in firsts)
    texts = [(cell_text(lex.get("lang")), lex.get("text")) for lex in _items(row, "lex")]
    file, category, size, eid = (cell_text(row.get(key)) for key in ("test_category", "category", "size", "eid"))
    # An `eid` is unique only in the file that it came from.
    identifier = eid and "/".join(filter(None, [file or (size and f"{size}triples"), category, eid]))
    extra = {key: value for key, value in row.items() if key not in ("eid", "lex", *_TRIPLE_SETS)}
    return Entry(place, file, identifier, modified, original, texts, extra)


def _items(row: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    """The `datasets` library stores a list of objects as an object of lists, or as it is."""
    value = plain(row.get(key)) or []
    if isinstance(value, dict):
        lists = {name: values for name, each in value.items() if (values := plain(each))}
        if all(isinstance(each, list) for each in lists.values()) and len(set(map(len, lists.values()))) <= 1:
            return [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]
    elif isinstance(value, list) and all(isinstance(each, Mapping) for each in value):
        return value
    raise DSGError(f"`{key}` is {excerpt(value)}. Give a list of objects, or an object of lists of one length.")
