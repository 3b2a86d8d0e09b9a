"""Whether a word is a name with a case ending: `Москве`, `Warszawie`, `Helsingissä`, `Berlins`, `서울에`.

The stemmers go by ordinary words' endings, and cut a name and its forms at different places.
"""

import re

from dsg.text.words import Word

# All in the Latin letters of `fold`.
_LAST_VOWELS = re.compile(r"(?:[aeiouy]{1,2}|[aeio]s)$")
_ENDING = re.compile(
    r"[aeiouy]{0,3}(?:m|mi|kh|ch|v|vi|w|wi|go|ho|mu|j|je|s|n)?"  # Slavic, Baltic, Greek and Germanic
    r"|[aeiouy]{0,2}(?:ssa|sta|lla|lta|lle|ksi|b[ae]n?|bol|rol|tol|n[ae]k|r[ae]|v[ae]l|h[oe]z)"  # Finnish and Hungarian
)
_SOFTENED = {
    "h": "z",
    "k": "c|ts|g",
    "g": "z|dz",
    "r": "rz",
    "t": "c",
    "d": "dz",
    "ch": "s",
    "ow": "ov",
    "iv": "ov|ev|iev",
}
_FLEETING = re.compile(r"(?<=[^aeiouy])[eo](?=[^aeiouy]$)")
_PARTICLES = re.compile(
    "(?:에서|에게|으로|부터|까지|[은는이가을를의에와과도로만])?(?:[은는의도]|다|이다|입니다|였다|이었다|이며|이고)?"
)


def is_declined(said: Word, name: Word) -> bool:
    """`Ираке` is a form of `Ирак`, and `Иране` is not."""
    if "가" <= name.text[0] <= "힣":
        return said.text.startswith(name.text) and bool(_PARTICLES.fullmatch(said.text, len(name.text)))
    stem = _LAST_VOWELS.sub("", name.folded)
    if len(stem) < 3 or (name.capital and not said.capital):
        return False
    stems = [stem, name.folded, _FLEETING.sub("", name.folded)]
    stems += [
        stem[: -len(hard)] + soft
        for hard, softs in _SOFTENED.items()
        if stem.endswith(hard)
        for soft in softs.split("|")
    ]
    return any(said.folded.startswith(one) and _ENDING.fullmatch(said.folded, len(one)) for one in stems)
