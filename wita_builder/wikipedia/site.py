"""What a wiki's `<siteinfo>` says about its titles."""

import html
import re
from urllib.parse import unquote

import msgspec
from lxml import etree

from wita_builder.names import word_set

_FILE_AND_CATEGORY_KEYS = {"6", "14"}
_HIDDEN = frozenset({"file", "image", "category"})
_NOT_ARTICLES = word_set(
    "media special talk user wikipedia wp project mediawiki template help portal draft module book w wikt "
    "wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy wikivoyage c commons d wikidata m "
    "meta mw species wikispecies doi arxiv"
)
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z-]+)?|simple")
_MEDIA_FILE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|ogg|ogv|webm|webp|pdf)$", re.I)


class Site(msgspec.Struct, frozen=True):
    """The defaults serve a dump without `<siteinfo>`. Namespace names are lower-cased."""

    language: str = "en"
    name: str = ""
    url: str = ""
    capitalises: bool = True
    hidden_namespaces: frozenset[str] = _HIDDEN
    other_namespaces: frozenset[str] = _NOT_ARTICLES

    @classmethod
    def from_header(cls, header: bytes, language: str | None) -> "Site":
        """Read the XML before a dump's first page. `language` overrides the dump's own."""
        declared = re.search(rb'xml:lang="([\w-]+)"', header)
        language = language or (declared[1].decode() if declared else "en")
        found = re.search(rb"<siteinfo>.*</siteinfo>", header, re.S)
        if not found:
            return cls(language)
        info = etree.fromstring(found[0], etree.XMLParser(resolve_entities=False, recover=True))
        names = {node.text.lower(): node.get("key") for node in info.iter("namespace") if node.text}
        return cls(
            language,
            name=info.findtext("dbname", ""),
            url=info.findtext("base", "").partition("/wiki/")[0],
            capitalises=info.findtext("case") != "case-sensitive",
            hidden_namespaces=_HIDDEN | {name for name, key in names.items() if key in _FILE_AND_CATEGORY_KEYS},
            other_namespaces=_NOT_ARTICLES | set(names),
        )

    def hides(self, target: str) -> bool:
        """Whether a link to `target` shows nothing in the prose: an image, a category or another language."""
        prefix, colon, _ = target.strip().partition(":")
        if not (prefix and colon):
            return False
        if prefix.strip().lower() in self.hidden_namespaces:
            return True
        # Local aliases of the File namespace are not in <siteinfo>.
        foreign = _LANGUAGE_PREFIX.fullmatch(prefix) or _MEDIA_FILE.search(target.strip())
        return bool(foreign) and prefix.lower() not in self.other_namespaces

    def article_title(self, target: str) -> str:
        """The title that a link's target names, or "" if it is no article of this wiki."""
        if "%" in target or "&" in target:
            target = html.unescape(unquote(target))
        title = " ".join(target.partition("#")[0].replace("_", " ").split()).lstrip(": ")
        prefix, colon, _ = title.partition(":")
        if colon:
            name = prefix.strip().lower()
            if name in self.other_namespaces or name in self.hidden_namespaces or _LANGUAGE_PREFIX.fullmatch(prefix):
                return ""
        first = title[:1].upper()
        return first + title[1:] if self.capitalises and len(first) == 1 else title
