"""WebNLG's XML files, and folders of them."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsg.data.example import Example
from dsg.data.limits import MAX_TRIPLES
from dsg.data.places import at
from dsg.data.streams import Stream, open_stream, plain_name
from dsg.data.webnlg_entries import Entry, to_examples
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

_MAX_ELEMENTS = 10 * MAX_TRIPLES
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_webnlg(stream: Stream, language: str | None = None) -> Iterator[Example]:
    """Stream one example for each entry, with its modified triples and all its texts in one language."""
    return to_examples(_read_file(stream), stream.name, language)


def read_webnlg_folder(folder: Path, language: str | None = None) -> Iterator[Example]:
    """Stream the XML files below a folder in order of their paths. Ids start with the file, as `eid`s repeat."""
    return to_examples(_read_folder(folder), printable(str(folder)), language)


def _read_file(stream: Stream) -> Iterator[Entry]:
    from lxml import etree

    if not stream.head:
        return
    events = etree.iterparse(
        stream.binary,
        events=("start", "end"),
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        _, root = next(events)
        _check_root(root, stream.name)
        for number, element in enumerate(_entries(events, stream.name), 1):
            place = f"{stream.name}, line {element.sourceline}"
            with at(place):
                entry = _to_entry(element, place, str(number))
            yield entry
    except etree.XMLSyntaxError as error:
        raise DSGError(f"{stream.name}: broken XML: {error.msg}. Mend the file, or copy it again.") from error


def _read_folder(folder: Path) -> Iterator[Entry]:
    files = {path.relative_to(folder).as_posix(): path for path in xml_files(folder)}
    if not files:
        names = ", ".join(sorted(path.name for path in folder.iterdir())[:8]) or "nothing"
        raise DSGError(f"{folder} is a folder without WebNLG XML files. Name one of its files; it holds {names}.")
    logger.info("%s: reading %d XML files", folder, len(files))
    for name in sorted(files):
        stem = printable(plain_name(name).with_suffix("").as_posix())
        with open_stream(files[name]) as stream:
            for entry in _read_file(stream):
                yield entry._replace(file=name, id=f"{stem}/{entry.id}")


def xml_files(folder: Path) -> list[Path]:
    """The XML files below a folder, compressed or not, but for hidden ones."""
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return [path for path in files if plain_name(path).suffix.lower() == ".xml"]


def _entries(events: Iterator[tuple[str, Any]], name: str) -> Iterator[Any]:
    """Each whole entry, which is dropped from the tree once it has been used."""
    held = 0
    for event, element in events:
        if event == "start":
            held += 1
            if held > _MAX_ELEMENTS:
                raise DSGError(
                    f"{name}, line {element.sourceline}: over the limit of {_MAX_ELEMENTS:,} elements in one entry."
                )
        elif _tag(element) == "entry":
            yield element
            held = 0
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _check_root(root: Any, name: str) -> None:
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise DSGError(f"{name} declares XML entities, which are never expanded. Write their text in their place.")
    if _tag(root) not in ("benchmark", "entries", "entry"):
        raise DSGError(f"{name} starts with <{_tag(root)}>. The XML that DSG reads is WebNLG's, with <benchmark>.")


def _text(element: Any) -> str:
    if entity := next((child.text for child in element.iter() if not isinstance(child.tag, str)), None):
        raise DSGError(f"{entity} is an XML entity, and is never expanded. Write its text in its place.")
    return "".join(element.itertext()).strip()


def _lexicalisation(lex: Any) -> str:
    """The enriched corpus keeps the text in a child, beside its annotations."""
    return _text(next(lex.iterfind("{*}text"), lex))


def _language(lex: Any) -> str:
    return str(lex.get("lang") or lex.get(_XML_LANG) or "").strip()


def _to_entry(entry: Any, place: str, default_id: str) -> Entry:
    """Several sets of original triples are alternatives, of which the first is taken."""
    modified = [_text(triple) for triple in entry.iterfind("{*}modifiedtripleset/{*}mtriple")]
    first = [] if modified else entry.findall("{*}originaltripleset")[:1]
    original = [_text(triple) for each in first for triple in each.iterfind("{*}otriple")]
    texts = [(_language(lex), _lexicalisation(lex)) for lex in entry.iterfind("{*}lex")]
    extra = {key: value for key, value in entry.attrib.items() if key != "eid"}
    return Entry(place, "", entry.get("eid", default_id), modified, original, texts, extra)
