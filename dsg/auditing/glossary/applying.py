"""What a glossary does to an audit."""

from collections.abc import Mapping, Sequence

from dsg.auditing.finding import Finding
from dsg.auditing.glossary.aliases import Aliases
from dsg.auditing.pair import PairAudit
from dsg.auditing.revision import cleared, revised
from dsg.text.phrases import Phrases


class Glossary:
    """`aliases` act before the audit, `revise` after it, and the fields join those of `Demands`."""

    def __init__(
        self,
        aliases: Mapping[str, Sequence[str]] | None = None,
        allowed: Sequence[str] = (),
        banned: Sequence[str] = (),
        required: Sequence[str] = (),
        optional: Sequence[str] = (),
    ) -> None:
        self.aliases = Aliases(aliases or {})
        self.required, self.optional = tuple(required), tuple(optional)
        self._allowed, self._banned = Phrases(allowed), Phrases(banned)
        self.bans = bool(banned)

    def revise(self, pair: PairAudit) -> PairAudit:
        """An allowed phrase needs no backing, but may not deny a field. A banned one is an error."""
        allowed = [(start, end) for start, end, _ in self._allowed.find_all(pair.text)]
        pair = cleared(pair, allowed, stands=lambda finding: finding.kind == "polarity")
        # Inside a longer phrase that is allowed, or a longer value of the data, the words are not the banned ones.
        longer = [*allowed, *(entry[:2] for entry in pair.backing)]
        banned = [
            (start, end)
            for start, end, _ in self._banned.find(pair.text)
            if not any(left <= start and end <= right and right - left > end - start for left, right in longer)
        ]
        if not banned:
            return pair
        pair = cleared(pair, banned, stands=lambda finding: finding.triple is not None)
        return revised(pair, [*pair.findings, *(Finding(*span, "banned") for span in banned)], pair.unsupported)
