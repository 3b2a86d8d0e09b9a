"""Properties and types that are about Wikimedia's own pages, not about the world."""

from collections.abc import Mapping

from wita_builder.names import word_set
from wita_builder.store.base import Claim

PROPERTIES = word_set(
    # Categories, templates, portals and lists
    "P301 P360 P910 P971 P1151 P1200 P1204 P1423 P1424 P1464 P1465 P1740 P1753 P1754 P1791 P1792 P2033 P2354 P2517 "
    "P2875 P3713 P3876 P4195 P4224 P5125 P5996 P6112 P6365 P7084 P7782 P7867 P8989 P9241 "
    # Sources, projects and notes to editors
    "P1343 P1659 P1687 P1855 P1889 P2302 P2559 P2860 P2959 P5008 P5869 P6104"
)

INSTANCE_OF = "P31"
_INDEX_TYPES = {
    "Q4167410": "disambiguation",
    "Q22808320": "disambiguation",
    "Q13406463": "list",
    "Q15623926": "set_index",
}


def index_reason(claims: Mapping[str, list[Claim]]) -> str | None:
    """Why an item with these claims, by their tails, is a page of Wikipedia's own and no subject, if it is one."""
    for kind, reason in _INDEX_TYPES.items():
        if any(claim.property == INSTANCE_OF for claim in claims.get(kind, ())):
            return reason
    return None
