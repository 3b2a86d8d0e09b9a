"""Web and mail addresses and phone numbers, each of which is one value however many words it has."""

import re
from typing import NamedTuple
from urllib.parse import unquote

WEB, MAIL, PHONE = "web", "mail", "phone"

_HOST = r"(?:[^\W_][\w-]{0,62}\.){1,8}"
# With no scheme or `www`, only a usual ending tells a host from two words with no space after their full stop.
_ENDINGS = "com|org|net|edu|gov|info|biz|io|app|dev|shop|example|co|eu|uk|de|fr|es|nl|ch|se|dk|pl|ru|cn|jp|ca|au|nz|ie"
_ONLINE = re.compile(
    rf"(?<![a-z0-9@.+/-])(?:(?P<mail>[a-z0-9][a-z0-9_.+-]{{0,63}}@{_HOST}[a-z]{{2,24}})"
    rf"|(?:(?P<scheme>(?:https?|ftp)://(?:www\.)?|www\.)(?P<host>[a-z0-9à-ÿ-]+(?:\.[a-z0-9à-ÿ-]+)*)"
    rf"|(?P<bare>(?:[a-z0-9][a-z0-9-]{{0,62}}\.){{1,8}}(?-i:{_ENDINGS}))(?![a-z0-9@-]|\.[a-z]))"
    r"(?P<path>(?::\d+)?(?:[/?#](?:[^\s<>\"“”|*`()\[\]\u3000-\u303f\uff00-\uffef]|\([^\s()]*\))*)?))",
    re.IGNORECASE,
)
_CLUE = re.compile(r"\w\.[A-Za-z]{2}|://")
_SEVEN_DIGITS = re.compile(r"\d(?:[ .()\xa0‑–-]{0,2}\d){6}")
# Groups are parted in one way, but for those of a country and an area.
_DIGITS = re.compile(
    r"(?<![A-Za-z0-9$€£¥₹#/+])(?<!\w[.,:-])(?:\+\d{1,3}[ .-]?|1[ -](?=\(|\d{3}-))?(?:\(\d{1,5}\)[ \xa0-]?)?"
    r"(?:(?:\d{2,4} )?\d+(?:[‑–-]\d+)+|\d+(?:\.\d+){2,}|\d+(?:[ \xa0]\d{2,})*)(?![A-Za-z0-9%]|[.,:/]\d)",
    re.ASCII,
)
_PHONE_SHAPE = re.compile(
    r"\+(?:\D*\d){10,}|\+\d{1,3}\D+(?:\d+\D+)*(?:\d\d|\d{4})|(?:1 ?)?\(\d{2,3}\) ?\d{3,4}[ -]\d{4}|\(0\d+\).*"
    r"|(?:1[.-])?\d{3}[.-]\d{3,4}[.-]\d{4}|\d{3}-0\d{3}|0[1-9]\d{0,3}(?:[ .-]\d{2,8}){1,4}"
)
# Dates, opening hours and ZIP codes.
_NO_PHONE = re.compile(
    r"\d\d?([ .-])\d\d?\1\d{4}\b|\d{4}([ .-])\d\d?\2\d\d?\b|[0-2]\d[0-5]\d-[0-2]\d[0-5]\d$|\d{5}-\d{4}$"
)
_FEWEST_DIGITS, _MOST_DIGITS, _COUNTRY_DIGITS = 7, 15, 3


class Address(NamedTuple):
    """Characters `[start, end)`. `key` is what the spellings of one address share.

    One that is not `sure` may be something else: `Booking.com` a name, and `555 1234` two numbers.
    """

    start: int
    end: int
    kind: str
    key: str
    sure: bool

    @property
    def group(self) -> str:
        """What it shares with any address that `follows_from` it: a host, or a number's last digits."""
        return self.key[-_FEWEST_DIGITS:] if self.kind == PHONE else re.split("[/?#]", self.key)[0].split("@")[-1]

    def follows_from(self, fact: "Address") -> bool:
        """Whether it is `fact`, or less of it: the site of a page, or a number without its area code."""
        if self.group != fact.group or self.key == fact.key:
            return self.key == fact.key
        if self.kind != PHONE:
            return self.key == self.group or self.key == re.split("[?#]", fact.key)[0].rstrip("/")
        said, given = self.key.lstrip("+0"), fact.key.lstrip("+0")
        adds_country = self.key[0] in "+1" and fact.key[0] != "+" and len(said) - len(given) <= _COUNTRY_DIGITS
        return given.endswith(said) or (adds_country and said.endswith(given))


def find_addresses(text: str) -> list[Address]:
    """In order and disjoint."""
    found = [_online(match) for match in _ONLINE.finditer(text)] if _CLUE.search(text) else []
    if not _SEVEN_DIGITS.search(text):
        return found
    start = 0
    for end, after in [*(address[:2] for address in found), (len(text), 0)]:
        found += filter(None, map(_phone, _DIGITS.finditer(text, start, end)))
        start = after
    return sorted(found)


def _online(match: re.Match[str]) -> Address:
    if match["mail"]:
        return Address(*match.span(), MAIL, match["mail"].lower(), True)
    path = match["path"].rstrip(".,;:!?'’_")
    key = (match["host"] or match["bare"]).lower() + unquote(path).rstrip("/")
    return Address(match.start(), match.start("path") + len(path), WEB, key, bool(match["scheme"] or path.strip("/")))


def _phone(match: re.Match[str]) -> Address | None:
    written = re.sub("[‑–]", "-", match[0]).replace("\xa0", " ")
    digits = re.sub(r"\(0\)|\D", "", written)
    if not _FEWEST_DIGITS <= len(digits) <= _MOST_DIGITS or _NO_PHONE.match(written):
        return None
    sure = bool(_PHONE_SHAPE.fullmatch(written)) and (written[0] != "0" or len(digits) > 8)
    key = f"+{digits.removeprefix('00')}" if written.startswith(("+", "00")) else digits
    return Address(*match.span(), PHONE, key, sure)
