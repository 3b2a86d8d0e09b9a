"""Reads a glossary from a TOML or JSON file, or from a dict."""

from collections.abc import Mapping
from typing import Any

import msgspec

from dsg.auditing.glossary.applying import Glossary
from dsg.data.cells import excerpt
from dsg.data.streams import open_stream, source_name
from dsg.errors import DSGError, check_keywords
from dsg.files import StrPath
from dsg.text.phrases import plain_phrase

GlossarySource = StrPath | Mapping[str, Any]

FORMAT_VERSION = 1
_LISTS = ("allowed", "banned", "required", "optional")
_EXAMPLE = 'A glossary is TOML, with lines such as banned = ["cheap", "best ever"], in straight quotes.'


def read_glossary(source: GlossarySource | None) -> Glossary:
    """Without a source, the glossary is empty."""
    if source is None:
        return Glossary()
    name, entries = ("The glossary", source) if isinstance(source, Mapping) else (source_name(source), _parse(source))
    try:
        return _glossary(entries)
    except DSGError as error:
        raise DSGError(f"{name}: {error}") from None


def _parse(path: StrPath) -> Any:
    with open_stream(path) as stream:
        is_json = stream.head.startswith(b"{")
        text = "\n".join(stream.lines())
    try:
        return msgspec.json.decode(text) if is_json else msgspec.toml.decode(text)
    except msgspec.DecodeError as error:
        raise DSGError(f"{source_name(path)} cannot be read: {error}. {'' if is_json else _EXAMPLE}".strip()) from None


def _glossary(entries: Mapping[str, Any]) -> Glossary:
    check_keywords(map(str, entries), ("aliases", *_LISTS, "format_version"), "key")
    if (version := entries.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise DSGError(f"it has format version {version!r}, and this DSG reads {FORMAT_VERSION}. Upgrade DSG.")
    if not isinstance(aliases := entries.get("aliases", {}), Mapping):
        raise DSGError('`aliases` must be a table: write [aliases], and under it lines such as NYC = ["New York"].')
    if misplaced := [key for key in _LISTS if key in aliases]:
        raise DSGError(
            f"`{misplaced[0]}` stands under [aliases], where it would be an alias. Move it above that line. "
            f"If it is a value of your data, write it as {misplaced[0].title()}."
        )
    lists = {key: _phrases(entries.get(key, []), f"`{key}`") for key in _LISTS}
    for phrase in (*lists["allowed"], *lists["banned"], *map(str, aliases)):
        if not plain_phrase(phrase):
            raise DSGError(f"{phrase!r} has no word or sign, so no text could hold it. Remove it.")
    banned = set(map(plain_phrase, lists["banned"]))
    if both := [phrase for phrase in lists["allowed"] if plain_phrase(phrase) in banned]:
        raise DSGError(f"{both[0]!r} is both allowed and banned. Choose one.")
    return Glossary({str(key): _phrases(others, f"the alias `{key}`") for key, others in aliases.items()}, **lists)


def _phrases(given: Any, what: str) -> list[str]:
    phrases = [given] if isinstance(given, str) else given
    if isinstance(phrases, Mapping):
        raise DSGError(f"{what} is a table, and must be a list of phrases. Put a name that has a dot in quotes.")
    if not isinstance(phrases, list | tuple | set) or not all(
        isinstance(each, str) and each.strip() for each in phrases
    ):
        raise DSGError(f'{what} is {excerpt(given)}. Give a list of phrases, each in quotes, such as ["one", "two"].')
    return [phrase.strip() for phrase in phrases]
