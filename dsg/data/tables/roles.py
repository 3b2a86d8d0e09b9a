"""Gives each column of a table its role: from the user, from a saved model, or from its name and cells."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

from dsg.data.cells import cell_text
from dsg.data.columns import Columns, fold, matches_wildcard
from dsg.data.private import may_be_private
from dsg.data.screen import left_out_message
from dsg.data.tables import names
from dsg.data.tables.profile import Profile
from dsg.data.tables.table import SAMPLE_ROWS, Table
from dsg.data.triples import PART_NAMES
from dsg.errors import DSGError
from dsg.files import printable

logger = logging.getLogger(__name__)

# What pandas calls an index that it saved, and a column without a name.
_UNNAMED = re.compile(r"|unnamed: \d+|index level \d+")


@dataclass
class Roles:
    """The roles that were chosen, by the table's keys."""

    text: str | None
    subject: str | None
    id: str | None
    #: The relation for each column of facts.
    facts: dict[str, str]
    ignored: list[str]
    #: The columns of facts that hold lists of triples, and of `attribute[value]`.
    triple_lists: set[str] = field(default_factory=set)
    attribute_lists: set[str] = field(default_factory=set)
    #: The relation and tail columns, where each row is one triple.
    statement: tuple[str, str] | None = None
    #: Whether a key that first appears late in a JSON file is a fact.
    takes_new_keys: bool = False
    #: The columns that are hidden or private, and that the user has not named. They are not among the `ignored`.
    withheld: list[str] = field(default_factory=list)
    #: The ignored columns that the user named.
    refused: set[str] = field(default_factory=set)

    def columns(self) -> Columns:
        """The roles in the form that a model saves."""
        return Columns(self.text, self.subject, self.id, tuple(dict.fromkeys(self.facts.values())), tuple(self.ignored))

    def admit(self, key: str, value: Any, given: Columns) -> str:
        """Give a role to a key that first appears after the sample, and say which."""
        column = Profile(key, key, [value])
        if self.text is None and column.name in names.TEXT:
            self.text = key
            return "the text"
        if column.is_private:
            self.withheld.append(key)
            return "left out as private"
        is_other = column.name == names.MARKED or column.is_named_as_text or given.ignores(key)
        if self.takes_new_keys and not is_other and (column.is_named_as_fact or not column.is_prose):
            self.facts[key] = key.strip()
            return "a fact"
        self.ignored.append(key)
        return "ignored"

    def __str__(self) -> str:
        parts = {
            "text": self.text or "none",
            "subject": self.subject or ("from the lists" if self.triple_lists or self.attribute_lists else "none"),
            "id": self.id or "the row's number",
            "facts": list_names(self.facts) or "none",
            "ignored": list_names(self.ignored),
            "left out": list_names(self.withheld),
        }
        return printable("; ".join(f"{role}: {keys}" for role, keys in parts.items() if keys))


def list_names(keys: Iterable[str]) -> str:
    """Column names for a message."""
    keys = list(keys)
    return printable(", ".join(keys[:40])) + (f" and {len(keys) - 40:,} more" if len(keys) > 40 else "")


def choose_roles(table: Table, columns: Columns, need_texts: bool = True) -> Roles:
    """Choose the roles, say what they are, and warn of prose among the facts."""
    chooser = _Chooser(table, columns, need_texts)
    roles = chooser.choose()
    logger.info("%s: %s", table.name, roles)
    for warning in chooser.warnings:
        logger.warning("warning: %s: %s", table.name, warning)
    return roles


def choose_text_and_id(table: Table, has_text: bool) -> tuple[str | None, str | None]:
    """The columns of the text and the id, where the facts are elsewhere."""
    chooser = _Chooser(table, Columns())
    return None if has_text else chooser.named_text() or chooser.guess_text(), chooser.infer_id()


def choose_subject(table: Table) -> str | None:
    """The column that names what a row is about, where the text and the id are elsewhere."""
    chooser = _Chooser(table, Columns())
    chooser.infer_id()
    return chooser.infer_subject(list(chooser.free))


class _Chooser:
    """Hands out columns from `free`, the user's choices first."""

    def __init__(self, table: Table, given: Columns, need_texts: bool = True) -> None:
        self.table = table
        self.need_texts = need_texts
        self.warnings: list[str] = []
        self.profiles = {
            key: Profile(key, name, [row.get(key) for row in table.sample]) for key, name in table.header.items()
        }
        self.free = {key: column for key, column in self.profiles.items() if not _UNNAMED.fullmatch(column.name)}
        self.marks = [key for key, column in self.profiles.items() if column.name == names.MARKED]
        self.given = self._without_relations(given)
        self.withheld = self._withheld(given)
        self.free = {key: column for key, column in self.free.items() if key not in (*self.marks, *self.withheld)}
        self.saved = given.saved
        if self.saved and not any(self._matches(name) for name in self.saved.facts or ()):
            self.warnings.append(f"it has none of the model's columns of facts ({list_names(self.saved.facts or ())}).")
            self.saved = None

    def choose(self) -> Roles:
        text, subject, id_ = map(self._given_one, (self.given.text, self.given.subject, self.given.id))
        (wanted, wanted_like), (unwanted, unwanted_like) = map(self._part, (self.given.facts or (), self.given.ignore))
        facts = None if self.given.facts is None else self._given_many(wanted)
        exact, ignored = set(facts or ()), self._given_many(unwanted)
        if text is not None and text in (subject, id_, *(facts or ())):
            raise DSGError(f"The text column {text!r} cannot also be the subject, the id or one of --columns.")
        if self.saved:
            text = text or self._take(self.saved.text)
            subject = subject or self._take(self.saved.subject)
            id_ = id_ or self._take(self.saved.id)
            facts = self._saved_facts(self.saved, subject) if facts is None else facts
        self._set_aside_our_columns()
        text, id_ = text or self.named_text(), id_ or self.infer_id()
        self.free = {key: column for key, column in self.free.items() if key not in unwanted_like}
        text = text or (None if self.saved else self.guess_text())
        if facts is not None:
            facts |= {key: self._relation(key) for key in wanted_like if key in self.free}
            if "*" in (self.given.facts or ()):
                facts = {key: facts[key] for key in self.profiles if key in facts}
        lists = self._infer_lists() if facts is None else [key for key in facts if self._is_list(key)]
        if not subject and not lists and (not self.saved or self.saved.subject):
            taken = {*ignored, *self.withheld, text}
            subject = self.infer_subject([key for key in self.profiles if key not in taken])
        takes_new_keys = facts is None and not lists
        if facts is None:
            facts = {key: self._relation(key) for key in lists or self._remaining_facts(subject)}
        if marks := exact.intersection(self.marks):
            self.warnings.append(f"{list_names(marks)} is kept for spans that people marked. Rename it to use it.")
        left_out = {*ignored, *(set(unwanted_like) - exact), *self.marks, subject}
        facts = {key: relation for key, relation in facts.items() if key not in left_out}
        self._warn_of_prose(facts)
        if takes_new_keys and (links := [key for key in facts if self.profiles[key].has_links]):
            self.warnings.append(
                f"the links in {list_names(links)} count as facts, which a text is expected to say. "
                "Leave them out with --ignore-columns."
            )
        return Roles(
            text,
            subject,
            id_,
            facts,
            ignored=[
                key for key in self.profiles if key not in facts and key not in (text, subject, id_, *self.withheld)
            ],
            triple_lists={key for key in lists if self.profiles[key].has_triples},
            attribute_lists={key for key in lists if not self.profiles[key].has_triples},
            statement=self._statement(subject, facts),
            takes_new_keys=takes_new_keys,
            withheld=self.withheld,
            refused={*ignored, *unwanted_like},
        )

    def _without_relations(self, given: Columns) -> Columns:
        """A name may be that of a relation inside the cells, and no column's. `Screen` acts on those."""

        def is_relation(name: str) -> bool:
            if self._matches(name):
                return False
            stating = self._named([relation for _, relation, _ in PART_NAMES])
            relations = {fold(text) for column in stating for text in column.texts}
            relations.update(*(column.relations for column in self.profiles.values()))
            # The sample of a longer table may lack a rare relation.
            is_open = len(self.table.sample) == SAMPLE_ROWS and (stating or any(map(self._is_list, self.free)))
            return bool(is_open) or any(matches_wildcard(relation, fold(name)) for relation in relations)

        def is_column(name: str) -> bool:
            return any(matches_wildcard(fold(key), fold(name)) for key in self.profiles) or not is_relation(name)

        facts = tuple(name for name in given.facts or () if not may_be_private(name) or is_column(name))
        ignore = tuple(filter(is_column, given.ignore))
        return replace(given, facts=facts or None if given.facts else given.facts, ignore=ignore)

    def _withheld(self, given: Columns) -> list[str]:
        """A model that was trained on a private column has had it named. Hiding a column overrules a model."""
        named = {key for key, typed in self.table.header.items() if given.names(key) or given.names(typed)}
        hidden = [key for key in self.profiles if key in self.table.hidden_columns and key not in named]
        private = [key for key, column in self.profiles.items() if column.is_private and key not in (*named, *hidden)]
        private = [key for key in private if not (given.saved and given.saved.names(key))]
        for keys, reason in ((hidden, "hidden"), (private, "private")):
            if unexpected := [key for key in keys if not given.ignores(key)]:
                self.warnings.append(left_out_message(unexpected, reason))
        return hidden + private

    def _matches(self, name: str) -> list[str]:
        """The columns of that name: as typed if there are any, otherwise in any letter case and spacing."""
        exact = [key for key, typed in self.table.header.items() if name.strip() in (key, typed.strip())]
        return exact or [key for key, column in self.profiles.items() if column.name == fold(name)]

    def _part(self, wanted: Sequence[str]) -> tuple[list[str], list[str]]:
        """The plain names, and the columns that the wildcards match. A column's own name is no wildcard."""
        plain, like = [], []
        for name in [wanted] if isinstance(wanted, str) else wanted:
            is_wildcard = "*" in name and not self._matches(name)
            keys = [key for key in self.profiles if is_wildcard and matches_wildcard(fold(key), fold(name))]
            like += keys
            plain += [] if keys else [name]
        return plain, like

    def _relation(self, key: str) -> str:
        return " ".join(self.table.header[key].split()) or key

    def _given_many(self, wanted: Sequence[str]) -> dict[str, str]:
        found = {}
        for name in wanted:
            if not (keys := self._matches(name)):
                close = get_close_matches(name, self.profiles, n=1)
                raise DSGError(
                    f"{self.table.name} has no column {name!r}. "
                    + (f"Did you mean {close[0]!r}? " if close else "")
                    + f"Its columns are: {list_names(self.profiles)}."
                )
            for key in keys:
                self.free.pop(key, None)
                found[key] = self._relation(key)
        return found

    def _given_one(self, name: str | None) -> str | None:
        keys = list(self._given_many([name])) if name else []
        if len(keys) > 1:
            raise DSGError(f"{self.table.name} has {len(keys)} columns named {name!r}. Rename all but one.")
        return keys[0] if keys else None

    def _take(self, name: str | None) -> str | None:
        return self._first(self.free[key] for key in (self._matches(name) if name else []) if key in self.free)

    def _first(self, candidates: Iterable[Profile]) -> str | None:
        column = next(iter(candidates), None)
        return None if column is None else self.free.pop(column.key).key

    def _named(self, wanted: Sequence[str]) -> list[Profile]:
        return [column for name in wanted for column in self.free.values() if column.name == name]

    def _saved_facts(self, saved: Columns, subject: str | None) -> dict[str, str]:
        """Relations keep the spelling that the model learned."""
        facts = {key: name for name in saved.facts or () for key in self._matches(name) if key in self.free}
        missing = [name for name in saved.facts or () if not self._matches(name)]
        missing += [saved.subject] if saved.subject and not subject else []
        if missing:
            self.warnings.append(f"the model was trained with columns that it lacks: {list_names(missing)}.")
        known = {key for name in saved.ignore for key in self._matches(name)}
        self.free = {key: column for key, column in self.free.items() if key not in facts and key not in known}
        return facts

    def _set_aside_our_columns(self) -> None:
        """In a table that DSG wrote, its columns are the last ones. The words that an audit lists back nothing."""
        keys = list(self.profiles)
        bare = [re.sub(f"^({names.PREFIX})+", "", key) for key in keys]
        for index, (key, name) in enumerate(zip(keys, bare, strict=True)):
            audited = name.startswith("unsupported") and names.AUDITED in bare
            if audited or (name == names.GENERATED and self.profiles[key].is_wordy):
                self.free = {key: column for key, column in self.free.items() if key in keys[:index]}
                return

    def named_text(self) -> str | None:
        named = self._named(names.TEXT) + [column for column in self._named(names.MAYBE_TEXT) if column.is_wordy]
        return self._given_one(self._relation(named[0].key)) if named else None

    def guess_text(self) -> str | None:
        prose = [column for column in self.free.values() if column.is_prose and column.name not in names.SUBJECT]
        prose = [column for column in prose if not column.is_named_as_fact]
        if not self.need_texts:
            prose = [column for column in prose if self._describes_row(column.key)]
        candidates = [column for column in self.free.values() if column.is_named_as_text] or prose
        if len(candidates) > 1:
            raise DSGError(
                f"{self.table.name}: the text could be any of {list_names(column.key for column in candidates)}. "
                "Name it with --text-column."
            )
        return self._first(candidates + [column for column in self._named(names.MAYBE_TEXT) if not column.texts])

    def _describes_row(self, key: str) -> bool:
        """Whether most sentences of a column say their row's name, or two of its other cells."""
        others = [other for other in self.profiles if other != key]
        naming = [other for other in others if self.profiles[other].has_names and not self.profiles[other].is_prose]
        named = [other for other in others if self.profiles[other].name in names.SUBJECT]
        subject = self._given_one(self.given.subject) or next(iter(named + naming), None)

        def describes(row: Mapping[str, Any]) -> bool:
            prose = cell_text(row.get(key)).casefold()
            cells = {other: cell_text(row.get(other)).strip().casefold() for other in others}
            said = [other for other, cell in cells.items() if len(cell.encode()) > 2 and cell in prose]
            return subject in said or len(said) > 1

        return 2 * sum(map(describes, self.table.sample)) > len(self.profiles[key].texts)

    def infer_id(self) -> str | None:
        ending = [column for column in self.free.values() if column.name.endswith((" id", " sku"))]
        return self._first(self._named(names.ID) + [column for column in ending if column.is_distinct])

    def infer_subject(self, keys: Sequence[str]) -> str | None:
        """A column named like a subject is one even if it is also the id, or listed among the facts."""
        by_name = {self.profiles[key].name: key for key in reversed(keys)}
        stated = [head for head, *rest in PART_NAMES if by_name.keys() >= set(rest)]
        endings = [column.name for column in self.free.values() if column.name.endswith(" name")]
        if subject := next((by_name[name] for name in (*stated, *names.SUBJECT, *endings) if name in by_name), None):
            self.free.pop(subject, None)
            return subject
        subject = self._first(
            column for column in self.free.values() if column.has_names and column.is_distinct and not column.is_prose
        )
        if subject:
            self.warnings.append(f"guessing that {subject!r} names what a row is about. --subject-column chooses.")
        return subject

    def _is_list(self, key: str) -> bool:
        return self.profiles[key].has_triples or self.profiles[key].has_attributes

    def _infer_lists(self) -> list[str]:
        """A list is a row's whole data, unless a subject column shows that it is one fact among others."""
        named = [column.key for column in self._named(names.LISTS) if self._is_list(column.key)]
        if named or self.given.subject or self._named(names.SUBJECT):
            return named[:1]
        return [key for key in self.free if self._is_list(key)][:1]

    def _remaining_facts(self, subject: str | None) -> list[str]:
        """All that is left, but for other versions of the text."""
        facts = []
        for key, column in self.free.items():
            is_description = column.is_prose and not column.is_named_as_fact and self._speaks_of(subject, key)
            if column.is_named_as_text or is_description:
                self.warnings.append(
                    f"the prose column {key!r} is left out of the facts, so that it cannot vouch for the text. "
                    "To use it as a fact, list it in --columns."
                )
            else:
                facts.append(key)
        return facts

    def _speaks_of(self, subject: str | None, key: str) -> bool:
        if subject is None:
            return False
        cells = [(cell_text(row.get(subject)).strip(), cell_text(row.get(key))) for row in self.table.sample]
        return 2 * sum(bool(name) and name in prose for name, prose in cells) > len(self.profiles[key].texts)

    def _warn_of_prose(self, facts: Iterable[str]) -> None:
        self.warnings += [
            f"the column {key!r} is prose, yet counts as a fact: whatever it says will pass as supported. "
            "If it is an old description, leave it out with --ignore-columns."
            for key in facts
            if self.profiles[key].is_prose
        ]

    def _statement(self, subject: str | None, facts: Iterable[str]) -> tuple[str, str] | None:
        keys = {self.profiles[key].name: key for key in facts}
        for head, relation, tail in PART_NAMES:
            if subject and self.profiles[subject].name == head and relation in keys and tail in keys:
                return keys[relation], keys[tail]
        return None
