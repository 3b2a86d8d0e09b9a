"""What exact code can say of a text: which facts each of its values equals or follows from. It reads no wording."""

from dsg.auditing.evidence.figures import Evidence, Figure

__all__ = ["Evidence", "Figure"]
