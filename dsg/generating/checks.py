"""What is checked of generated texts, and what is done when one fails."""

import logging
from dataclasses import dataclass, fields
from typing import Any

from dsg.auditing.pair import PairAudit
from dsg.auditing.verifier import Verifier, open_verifier
from dsg.errors import DSGError, conform

logger = logging.getLogger(__name__)

FALLBACKS, TRIGGERS = ("template", "none"), ("any", "error")


@dataclass(frozen=True)
class Checks:
    """The keywords of `dsg.generate` and of a model's methods that are no search settings."""

    verifier: Any = None
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    fallback: str | None = None
    """Unless it is given, a verified search falls back, and another does not."""
    fallback_on: str | None = None

    @classmethod
    def take(cls, options: dict[str, Any]) -> "Checks":
        """The checks in `options`, which are taken out of it."""
        taken = {each: options.pop(each.name, None) for each in fields(cls)}
        given = {each.name: conform(v, each.type, f"`{each.name}`") for each, v in taken.items() if v is not None}
        if "verifier" in given and options.get("verify") is False:
            raise DSGError("--verifier names a verifier, and --no-verify asks for none. Leave one out.")
        return cls(**given)

    def __post_init__(self) -> None:
        for flag, value, choices in (
            ("--fallback", self.fallback, FALLBACKS),
            ("--fallback-on", self.fallback_on, TRIGGERS),
        ):
            if value not in (None, *choices):
                raise DSGError(f"{flag} cannot be {value!r}. Choose from {', '.join(choices)}.")
        if self.fallback == "none" and self.fallback_on:
            raise DSGError("--fallback-on says when to fall back, and --fallback none says never. Leave one out.")

    @property
    def asks_for_fallback(self) -> bool:
        return self.fallback == "template" or bool(self.fallback_on)

    def falls_back(self, audit: PairAudit) -> bool:
        """Whether a text is bad enough to be replaced, if there is a fallback."""
        return self.fallback != "none" and audit.verdict in (
            ("fail",) if self.fallback_on == "error" else ("fail", "review")
        )


CHECK_KEYWORDS = tuple(each.name for each in fields(Checks))


class DefaultVerifier:
    """Loads the default verifier once. A model that verifies by habit goes on without it where it cannot be had."""

    def __init__(self) -> None:
        self._verifier: Verifier | None = None
        self._failed = False

    def get(self, device: Any, demanded: bool) -> Verifier | None:
        if self._verifier is None and (demanded or not self._failed):
            try:
                self._verifier = open_verifier(None, device)
            except DSGError as error:
                if demanded:
                    raise
                self._failed = True
                logger.warning("warning: only the values are checked, and not the relations. %s", error)
        return self._verifier
