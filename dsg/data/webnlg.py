"""WebNLG's XML files, and folders of them."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsg.data.example import Example
from dsg.data.limits import MAX_TRIPLES
from dsg.data.places import at
from dsg.data.records import to_texts
from dsg.data.streams import Stream, open_stream, plain_name
from dsg.data.triples import to_triples
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

_MAX_ELEMENTS = 10 * MAX_TRIPLES


def read_webnlg(stream: Stream) -> Iterator[Example]:
    """Stream one example for each entry, with its modified triples and all its texts."""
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
        for number, entry in enumerate(_entries(events, stream.name), 1):
            with at(f"{stream.name}, line {entry.sourceline}"):
                example = _to_example(entry, str(number))
            yield example
    except etree.XMLSyntaxError as error:
        raise DSGError(f"{stream.name}: broken XML: {error.msg}. Mend the file, or copy it again.") from error


def read_webnlg_folder(folder: Path) -> Iterator[Example]:
    """Stream the XML files below a folder in order of their paths. Ids start with the file, as `eid`s repeat."""
    files = {path.relative_to(folder).as_posix(): path for path in xml_files(folder)}
    if not files:
        names = ", ".join(sorted(path.name for path in folder.iterdir())[:8]) or "nothing"
        raise DSGError(f"{folder} is a folder without WebNLG XML files. Name one of its files; it holds {names}.")
    logger.info("%s: reading %d XML files", folder, len(files))
    for name in sorted(files):
        with open_stream(files[name]) as stream:
            for example in read_webnlg(stream):
                yield replace(example, id=f"{printable(plain_name(name).with_suffix('').as_posix())}/{example.id}")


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


def _to_example(entry: Any, default_id: str) -> Example:
    triples = entry.findall("{*}modifiedtripleset/{*}mtriple")
    if not triples and entry.find("{*}originaltripleset") is not None:
        raise DSGError("this entry has original triples only. Add its <modifiedtripleset>.")
    return Example(
        id=entry.get("eid", default_id),
        triples=to_triples([_text(triple) for triple in triples]),
        texts=to_texts([_lexicalisation(lex) for lex in entry.iterfind("{*}lex")]),
        extra={key: value for key, value in entry.attrib.items() if key != "eid"},
    )
