"""What a user, or a saved model, says about the columns of a table."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import msgspec

from dsg.errors import DSGError
from dsg.text.camel import split_camel


@dataclass(frozen=True)
class Columns:
    """The role of each column of a table. What is left unset comes from `saved`, or is inferred.

    `facts` and `ignore` may hold `*` and, for nested records, paths.
    A column that is named here must exist. One that is named only in `saved` may be absent.
    `sheet`, `encoding` and `language` say how to get at the data, and are not saved.
    """

    text: str | None = None
    subject: str | None = None
    id: str | None = None
    facts: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    sheet: str | None = None
    saved: "Columns | None" = None
    encoding: str | None = None
    language: str | None = None

    def with_saved(self, saved: "Columns | None") -> "Columns":
        """These roles, falling back on the ones that a model was trained with."""
        return replace(self, saved=saved)

    def named(self) -> list[str]:
        """Every column that is given a role."""
        return [name for name in (self.text, self.subject, self.id, *(self.facts or ()), *self.ignore) if name]

    def names(self, name: str) -> bool:
        """Whether the user asks for this very column or relation. A wildcard does not ask for a private one."""
        return fold(name) in map(fold, filter(None, (self.text, self.subject, self.id, *(self.facts or ()))))

    def ignores(self, name: str) -> bool:
        """Whether `ignore` covers a name. An exact name in `facts` beats a wildcard there."""
        if fold(name) in map(fold, self.ignore):
            return True
        return any(matches_wildcard(fold(name), fold(pattern)) for pattern in self.ignore) and not self.names(name)

    def to_json(self) -> dict[str, Any]:
        """The roles as a JSON object."""
        facts = None if self.facts is None else list(self.facts)
        return {"text": self.text, "subject": self.subject, "id": self.id, "facts": facts, "ignore": list(self.ignore)}

    def to_short_json(self) -> dict[str, Any]:
        """As `to_json`, with only the roles that are set."""
        unset = Columns().to_json()
        return {role: names for role, names in self.to_json().items() if names != unset[role]}

    @classmethod
    def from_json(cls, roles: Mapping[str, Any]) -> "Columns":
        """Undo `to_json`."""
        try:
            return msgspec.convert(roles, cls)
        except msgspec.ValidationError as error:
            raise DSGError(f"The saved column roles are damaged ({error}).") from error


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name as lower-case words: `productName`, `PRODUCT_NAME` and `Product name` are one name."""
    spaced = re.sub("[_-]", " ", split_camel(unicodedata.normalize("NFKC", name)))
    return " ".join(spaced.casefold().split())


def matches_wildcard(name: str, pattern: str) -> bool:
    """`*` stands for any characters, and nothing else is special."""
    return fnmatchcase(name, re.sub(r"[\[?]", r"[\g<0>]", pattern))
