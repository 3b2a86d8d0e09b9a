"""The user's own knowledge: aliases, allowed and banned phrases, and required and optional fields."""

from dsg.auditing.glossary.applying import Glossary
from dsg.auditing.glossary.reading import GlossarySource, read_glossary

__all__ = ["Glossary", "GlossarySource", "read_glossary"]
