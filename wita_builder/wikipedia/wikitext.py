"""Renders the first paragraph of a page's wikitext as marked text.

The steps follow MediaWiki's order: comments and extension tags, templates, block structure, links, quotes.
Each takes time in proportion to the text, whatever brackets are left open.
"""

import html
import re
from collections.abc import Iterator
from html.entities import html5

from wita_builder.wikipedia.marks import ANY_MARK, BOLD, MARKS, UNKNOWN, mark_link
from wita_builder.wikipedia.site import Site
from wita_builder.wikipedia.templates import find_template

MAX_LEAD_CHARACTERS = 200_000
MAX_PARAGRAPH_CHARACTERS = 20_000
MAX_TEMPLATE_DEPTH = 20

_HIDDEN_TAGS = "ref|references|gallery|timeline|imagemap|table|score|graph|mapframe|includeonly|indicator|hiero|pre"
_OPAQUE = re.compile(
    rf"<(?:!--(?:.*?-->|.*)|({_HIDDEN_TAGS}|nowiki|math|chem|ce)\b[^<>]*?(?:/\s*>|>(?:(.*?)</\1\s*>|.*)))", re.S | re.I
)
_SIMPLE_FORMULA = re.compile(r"[^\\^_{}]*")
_HEADING = re.compile(r"\n==")
_TEMPLATE_NAME = re.compile(r"\s*(?:(formatnum):|([^|]*)\|?)", re.I)
_ARGUMENT_BREAK = re.compile(r"\[\[[^\[\]]*\]\]|(\|)")
_NAMED_ARGUMENT = re.compile(r"([\w\s-]+)=(.*)", re.S)
_PREFIXED_LINK = re.compile(r"\[\[([^\[\]|:\n]+:[^\[\]|\n]*)")
_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|((?:[^\[\]]|\[[^\[\]]*\])*))?\]\]([a-zß-öø-ÿа-яё]*)")
_LINK_TARGET = re.compile(r"\[\[([^\[\]{}|\n]+)[|\]]")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*(?:\s([^\[\]]*))?\]")
_SUPERSCRIPT = re.compile(r"<sup>([-−+0-9]+)</sup>")
_RAISED = str.maketrans("-−+0123456789", "⁻⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹")
_HTML_TAG = re.compile(
    r"</?(br|p|b|i|u|s|q|em|strong|small|big|su[bp]|span|div|font|center|code|tt|kbd|var|abbr|cite|dfn|bd[io]|wbr|hr"
    r"|blockquote|poem|ruby|r[bpt]|ins|del|samp|time|section|noinclude|onlyinclude|templatestyles)\b[^<>]*>"
    r"|__(?-i:[^\W\d_a-z]{3,30}(?:_[A-Z]+)?)__",
    re.I,
)
_QUOTES = re.compile(r"('{2,})")
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|\w+);")
_UNSEEN = re.compile(f"[{MARKS}\x00-\x08\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_NOT_PROSE = re.compile(rf"[:;*#|!=}}]|----|''[^']+''\.?$|[\W_{MARKS}]*$")
_BOX_BEFORE_TITLE = re.compile(rf"[{UNKNOWN}\s]*{UNKNOWN}\s*(?=(?:The |An? |\")?''')")


def first_paragraph(wikitext: str, site: Site) -> tuple[str, list[str]]:
    """The marked text, empty if the lead has no prose, and the targets of its links."""
    lead = strip_unseen(_OPAQUE.sub(_opaque, _before_first_heading(wikitext)))
    lead = _without_hidden_links(_expand(lead, site.language, 0), site)
    paragraph = " ".join(_prose_lines(lead))[:MAX_PARAGRAPH_CHARACTERS]
    targets: list[str] = []

    def link(match: re.Match[str]) -> str:
        shown = (match[2] or match[1].lstrip(": ")).strip() + match[3]
        title = site.article_title(match[1]) if UNKNOWN not in match[1] else ""
        return mark_link(shown, title, targets) if title else shown

    paragraph = _EXTERNAL_LINK.sub(lambda match: match[1] or "", _LINK.sub(link, paragraph))
    return _ENTITY.sub(_entity, _mark_bold(paragraph)), targets


def link_targets(wikitext: str, site: Site) -> list[str]:
    """The distinct articles that a whole page links to."""
    targets = dict.fromkeys(_LINK_TARGET.findall(wikitext))
    return list(dict.fromkeys(filter(None, map(site.article_title, targets))))


def strip_unseen(text: str) -> str:
    """Remove characters that show nothing, and any that would pass for our marks."""
    return text if text.isascii() else _UNSEEN.sub("", text)


def _before_first_heading(wikitext: str) -> str:
    if wikitext.startswith("=="):
        return ""
    for heading in _HEADING.finditer(wikitext, 0, MAX_LEAD_CHARACTERS):
        end = heading.start()
        comment = wikitext.rfind("<!--", 0, end)
        if comment < 0 or wikitext.find("-->", comment, end) >= 0:
            return wikitext[:end]
    return wikitext[:MAX_LEAD_CHARACTERS]


def _opaque(match: re.Match[str]) -> str:
    tag, content = (match[1] or "").lower(), match[2] or ""
    if tag == "nowiki":
        # An empty one keeps quotes or a link's ending apart, as the soft hyphen does until entities are read.
        return re.sub(r"[\[\]{}|'<>*#:;=]", lambda sign: f"&#{ord(sign[0])};", content) or "&shy;"
    if tag in ("math", "chem", "ce"):
        return content.strip() if _SIMPLE_FORMULA.fullmatch(content) else "{{formula}}"
    return ""


def _closing(text: str, start: int, opener: str, closer: str) -> int:
    """The offset after the `closer` that matches the `opener` at `start`, or -1."""
    depth, position = 1, start + 2
    while depth:
        close = text.find(closer, position)
        if close < 0:
            return -1
        depth += text.count(opener, position, close) - 1
        position = close + 2
    return position


def _expand(text: str, language: str, depth: int) -> str:
    parts, position = [], 0
    while (start := text.find("{{", position)) >= 0:
        parts.append(text[position:start])
        position = _closing(text, start, "{{", "}}")
        if position < 0 or depth > MAX_TEMPLATE_DEPTH:
            return "".join(parts) + UNKNOWN
        source = text[start + 2 : position - 2]
        shown = _call(source, language, depth)
        is_box = depth == 0 and text[start - 1 : start] in "\n}" and "\n" in source
        parts.append(shown if shown is not None else "" if is_box else UNKNOWN)
    return "".join(parts) + text[position:]


def _call(source: str, language: str, depth: int) -> str | None:
    name = _TEMPLATE_NAME.match(source)
    assert name
    template = find_template((name[1] or name[2])[:80], language)
    if not callable(template):
        return template
    arguments = _expand(source[name.end() :], language, depth + 1)
    breaks = [match.start() for match in _ARGUMENT_BREAK.finditer(arguments) if match[1]]
    args, named = [], {}
    for start, end in zip([-1, *breaks], [*breaks, len(arguments)], strict=True):
        argument = arguments[start + 1 : end].strip().replace("\n", " ")
        if not (match := _NAMED_ARGUMENT.match(argument)):
            args.append(argument)
        elif (key := match[1].strip()) in ("1", "2", "3", "4"):
            args += [""] * (int(key) - len(args))
            args[int(key) - 1] = match[2].strip()
        else:
            named[key] = match[2].strip()
    try:
        shown = template(args, named)
    except IndexError:
        return None
    # Some templates repeat an argument, which nesting would double at every level.
    return shown if shown and len(shown) <= MAX_PARAGRAPH_CHARACTERS else None


def _without_hidden_links(text: str, site: Site) -> str:
    parts, position = [], 0
    for match in _PREFIXED_LINK.finditer(text):
        if match.start() >= position and site.hides(match[1]):
            parts.append(text[position : match.start()])
            position = _closing(text, match.start(), "[[", "]]")
            if position < 0:
                return "".join(parts)
            position += text.startswith("]", position)  # a caption that ends in an external link
    return "".join(parts) + text[position:]


def _prose_lines(lead: str) -> Iterator[str]:
    """The lines of the first paragraph, without HTML tags."""
    tables, started = 0, False
    for line in lead.split("\n"):
        line = _SUPERSCRIPT.sub(lambda match: match[1].translate(_RAISED), line)
        line = _HTML_TAG.sub(lambda match: " " if match[1] in ("br", "p", "div") else "", line).strip()
        if line.lstrip(": ").startswith("{|"):
            tables += 1
        if tables:
            tables -= line.startswith("|}")
        elif line and not _NOT_PROSE.match(line):
            box = None if started else _BOX_BEFORE_TITLE.match(line)
            yield line[box.end() :] if box else line
            started = True
            continue
        elif started and line and line[0] not in ":;*#|!=":
            yield line
            continue
        if started:
            return


def _mark_bold(text: str) -> str:
    parts = _QUOTES.split(text)
    runs = [len(run) for run in parts[1::2]]
    if sum(run not in (3, 4) for run in runs) % 2 and sum(run > 2 for run in runs) % 2 and 3 in runs:
        # In ''Dusk'''s, the three quotes are an apostrophe and the end of italics.
        index = next((i for i, run in enumerate(runs) if run == 3 and parts[2 * i + 2][:1] == "s"), runs.index(3))
        parts[2 * index] += "'"
        runs[index] = 2
    parts[1::2] = ["" if run == 2 else "'" * (run - 5 if run > 4 else run - 3) + BOLD for run in runs]
    return "".join(parts)


def _entity(match: re.Match[str]) -> str:
    if not match[1].startswith("#") and f"{match[1]};" not in html5:
        return match[0]
    return ANY_MARK.sub("", strip_unseen(html.unescape(match[0])))
