"""What is checked of generated texts, and what is done when one fails."""

from dataclasses import dataclass, fields, replace
from typing import Any

from dsg.auditing.auditor import Auditor
from dsg.auditing.pair import PairAudit
from dsg.errors import DSGError, conform

FALLBACKS, TRIGGERS = ("template", "none"), ("any", "error")


@dataclass(frozen=True)
class Checks:
    """The keywords of `dsg.generate` and of a model's methods that are no search settings."""

    verifier: Any = None
    model_name: str | None = None
    glossary: Any = None
    strict: bool = False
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

    def auditor(self, verify: bool | None, needed: bool, device: Any, threads: int | None) -> Auditor:
        """Where no verdict is `needed`, as for plain lines, no verifier is loaded."""
        chosen = {name: value for name, value in vars(self).items() if not name.startswith("fallback")}
        if not (needed or self.asks_for_fallback):
            verify, chosen = False, chosen | {"verifier": None, "model_name": None}
        return Auditor(verify=verify, device=device, threads=threads, **chosen)

    def for_captions(self) -> "Checks":
        """A caption picks a few of its table's cells. The realiser would list them all, so it must be asked for."""
        optional = self.optional if "*" in self.required else (*self.optional, "*")
        return replace(self, optional=optional, fallback=self.fallback if self.asks_for_fallback else "none")

    @property
    def asks_for_fallback(self) -> bool:
        return self.fallback == "template" or bool(self.fallback_on)

    def falls_back(self, audit: PairAudit) -> bool:
        """Whether a text is bad enough to be replaced, if there is a fallback."""
        verdicts = ("fail",) if self.fallback_on == "error" else ("fail", "review")
        return self.fallback != "none" and verdict_so_far(audit) in verdicts


def verdict_so_far(audit: PairAudit) -> str:
    """The verdict by what was checked. That the verifier could not be had is no reason to write a text again."""
    return replace(audit, unchecked=False).verdict


CHECK_KEYWORDS = tuple(each.name for each in fields(Checks))
