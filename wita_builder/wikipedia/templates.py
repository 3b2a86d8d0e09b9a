"""What the templates that occur in leads show, as wikitext."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

from dsg.text.locales import spell_day
from wita_builder.wikipedia.convert import convert, group_digits
from wita_builder.wikipedia.languages import LANGUAGE_NAMES

Args = Sequence[str]
Named = Mapping[str, str]
# None, or an IndexError for a missing argument, means that the template cannot be rendered.
Renderer = Callable[[Args, Named], str | None]

_PRONUNCIATION = re.compile(
    r"ipac?(?:-.*)?|ipa[a-z ]{1,6}|respell.*|audio(?:-.*)?|pron(?:unciation|ounced|-en)?|listen"
)
_INVISIBLE = re.compile(
    # Footnotes and inline tags
    r"efn(?:-.*)?|refn|sfn.*|rp|r|ref|ref label|note|notetag|cref2?|#tag:ref|harv(?:nb|p)?|cite .*|citation|cn|fact|dn"
    r"|.* needed(?: .*)?|needs .*|.*[ -]inline|when|who|where|which|why|by whom|according to whom|clarify|dubious"
    r"|vague|or|dead link|failed verification|verify source|unreliable source\??|better source|update after|overcite"
    # Hatnotes, boxes and page settings
    r"|.*infobox.*|.*box|.*sidebar|short description|about|for|other (?:uses|people|places).*|redirect.*|distinguish"
    r"|hatnote|see also|main|use .*|engvarb|pp(?:-.*)?|(?:good|featured) article|italic ?title|lowercase(?: title)?"
    r"|displaytitle:.*|defaultsort:.*|multiple (?:issues|image)|unreferenced|refimprove|toc.*|anchor|clear|-"
    # Ornaments
    r"|flagicon|post-?nominals|postnom|ltr|rtl|lrm|rlm|zwj|zwsp|wbr|shy|px[12]"
)
_CONSTANTS = {
    name: text
    for names, text in {
        "snd,snds,spnd,sndash,spaced ndash,spaced en dash,dash": " – ",
        "ndash,en dash,endash,--": "–",
        "mdash,em dash,emdash": "—",
        "spaced mdash": " — ",
        "nbsp,space,spaces,sp,thinsp,hsp,break,br": " ",
        "nbhyph,hyphen": "-",
        "'s": "&#39;s",
        "',`": "&#39;",
        "' \",'\"": '&#39;"',
        "=": "&#61;",
        "!": "|",
        "\\": " / ",
        "·,dot,middot": " · ",
        "okina": "ʻ",
        "ayin": "ʿ",
        "hamza": "ʾ",
        "pi": "π",
        "times": "×",
        "co2": "CO2",
    }.items()
    for name in names.split(",")
}


def _first(args: Args, named: Named) -> str:
    return args[0]


def _last(args: Args, named: Named) -> str:
    return named.get("text") or args[-1]


def _prefixed(prefix: str, args: Args, named: Named) -> str:
    return prefix + " " + " – ".join(filter(None, args[:2]))


def _in_language(code: str, args: Args, named: Named) -> str:
    name = named.get("label") or LANGUAGE_NAMES.get(code.partition("-")[0], "none")
    text = named.get("text") or args[0]
    romanised = named.get("translit") or "".join(args[1:2])
    meaning = named.get("lit") or named.get("translation") or "".join(args[2:3])
    parts = [text if name == "none" else f"{name}: {text}", romanised and f"romanized: {romanised}"]
    return ", ".join(filter(None, [*parts, meaning and f"lit. &#39;{meaning}&#39;"]))


def _chinese(args: Args, named: Named) -> str | None:
    characters = named.get("c") or named.get("s") or named.get("t") or "".join(args[:1])
    parts = [("Chinese", characters), ("pinyin", named.get("p"))]
    return "; ".join(f"{label}: {text}" for label, text in parts if text) or None


def _nihongo(args: Args, named: Named) -> str:
    english, kanji, romaji, extra, after = [*args, "", "", "", "", ""][:5]
    aside = ", ".join(filter(None, [kanji, english and romaji, extra]))
    return f"{english or romaji} ({aside}) {after}".strip()


def _date(args: Args, named: Named) -> str | None:
    """The "and age" forms lose the age, which depends on the day of reading."""
    if not args[0].isdecimal():
        return args[0]
    month, day = (int(field) if field.isdecimal() and len(field) < 3 else 0 for field in [*args, "", ""][1:3])
    if not 1 <= month <= 12:
        return None if "".join(args[1:2]) else args[0]
    return spell_day(args[0], month, day, month_first=named.get("df", "n")[:1].lower() != "y")


def _as_of(args: Args, named: Named) -> str | None:
    date = _date(args, {"df": "n" if named.get("df", "").lower() == "us" else "y"})
    words = "" if named.get("bare") else "Since " if named.get("since") else "As of "
    return named.get("alt") or (date and (words.lower() if named.get("lc") else words) + date)


def _fraction(args: Args, named: Named) -> str:
    return f"1/{args[0]}" if len(args) == 1 else " ".join([*args[:-2], f"{args[-2]}/{args[-1]}"])


def _value(args: Args, named: Named) -> str | None:
    if len(args) > 1 or set(named) - {"u", "ul", "fmt"}:
        return None
    return f"{group_digits(args[0])} {named.get('u') or named.get('ul') or ''}".strip()


def _ship(prefix: str, args: Args, named: Named) -> str:
    title = f"{prefix} {args[0]}" + (f" ({args[1]})" if "".join(args[1:2]) else "")
    shown = {"2": args[0], "3": f"{args[0]} ({''.join(args[1:2])})", "6": f"{prefix} {args[0]}"}
    return f"[[{title}|{shown.get(''.join(args[2:3]), title)}]]"


def _coordinates(args: Args, named: Named) -> str | None:
    """Only those that stand by the page's title, and not in its text, can go without leaving a hole."""
    return " " if named.get("display", "").lower() in ("title", "t") else None


def _by_name(renderers: Mapping[str, Renderer]) -> dict[str, Renderer]:
    return {name: renderer for names, renderer in renderers.items() for name in names.split(",")}


_ANY_LANGUAGE = _by_name(
    {
        "nowrap,nobr,small,smaller,big,larger,nobold,noitalic,em,strong,var,mvar,math,sc,smallcaps,small caps,abbr,"
        "tooltip,vanchor,visible anchor,iast,nq,nastaliq,unicode,polytonic,sub,keypress,code,mono,isolang": _first,
        "lang,transl,transliteration,translit,tlit,script,wikt-lang,resize,sc2": _last,
        "not a typo,notatypo,proper name,as written,sic,linktext,chem": lambda args, named: "".join(args),
        "ill,interlanguage link,interlanguage link multi": lambda args, named: (
            f"[[{args[0]}|{named.get('lt') or args[0]}]]"
        ),
        "sup": lambda args, named: f"<sup>{args[0]}</sup>",
        "coord": _coordinates,
        "frac,sfrac,fraction": _fraction,
        "nihongo": _nihongo,
        "nihongo2,nihongo foot": _first,
    }
)
_ENGLISH = _by_name(
    {
        "convert": convert,
        "cvt": partial(convert, abbreviate=True),
        "formatnum": lambda args, named: group_digits(args[0]),
        "val": _value,
        "langx": lambda args, named: _in_language(args[0], args[1:], named),
        "zh,lang-zh": _chinese,
        "nihongo3": lambda args, named: _nihongo([args[2], args[1], args[0]], named),
        "birth date,birth date and age,bda,dob,death date,death date and age,dda,start date,start date and age,"
        "end date,film date,birth-date,death-date,birth-date and age,death-date and age,start-date,date": _date,
        "birth year,death year,birth year and age,death year and age,nfl year,nfly": _first,
        "oldstyledate": lambda args, named: f"{args[0]} [O.S. {args[2]}] {args[1]}",
        "oldstyledatedy": lambda args, named: f"{args[0]} {args[1]} [O.S. {' '.join(args[2:])}]",
        "oldstyledateny": lambda args, named: f"{args[0]} [O.S. {args[1]}]",
        "as of,asof": _as_of,
        "circa,c.,ca,ca.": partial(_prefixed, "c."),
        "floruit,fl,fl.": partial(_prefixed, "fl."),
        "reign,r.": partial(_prefixed, "r."),
        "née,nee": partial(_prefixed, "née"),
        "aka,a.k.a.": partial(_prefixed, "a.k.a."),
        "lit,lit.,literal translation": lambda args, named: f"lit. &#39;{args[0]}&#39;",
        "gloss": lambda args, named: f"&#39;{args[0]}&#39;",
        "angbr,angle bracket": lambda args, named: f"⟨{args[0]}⟩",
        "us$,usd": lambda args, named: "US$" + group_digits("".join(args[:1])),
        "bce,bc": lambda args, named: f"{args[0]} BC",
        "flag,flagcountry": lambda args, named: f"[[{args[0]}|{named.get('name') or args[0]}]]",
        "ship": lambda args, named: _ship(args[0], args[1:], named),
        **{prefix.lower(): partial(_ship, prefix) for prefix in ("HMS", "USS", "HMAS", "HMCS", "SMS", "SS", "RMS")},
    }
)


@lru_cache(maxsize=4096)
def find_template(name: str, language: str) -> Renderer | str | None:
    """A template's renderer, or its text if that is fixed; None if it is unknown."""
    name = " ".join(name.replace("_", " ").lower().split()).removeprefix("template:")
    known = _ANY_LANGUAGE.get(name) or _CONSTANTS.get(name) or (_ENGLISH.get(name) if language == "en" else None)
    if known:
        return known
    if name.startswith("lang-"):
        return partial(_in_language, name.removeprefix("lang-")) if language == "en" else _first
    if name.startswith("script/"):
        return _first
    if _PRONUNCIATION.fullmatch(name):
        return " "  # the space lets `tidy` see that a word before it now dangles
    return "" if _INVISIBLE.fullmatch(name) else None
