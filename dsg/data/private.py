"""Tells credentials and personal identification numbers from facts, by a field's name and the shape of its value.

Only the end of a name counts, since that says what the field holds: `Admin password` is one, `Password length` is not.
Many such names have an everyday sense too (`Pin: 8`, `Token: ETH`, `Passport: required`), so the value must fit.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from dsg.data.columns import fold

_SERVICE = "api|access|secret|private|auth|app|client|consumer|encryption|signing|ssh|master|account|subscription"
_PASSWORD = (
    r"pass ?(?:word|phrase|code)|passwd|pwd|psw|\w*passwor[dt]|\w*kennwort|mot de passe|contraseña|senha|wachtwoord"
    rf"|lösenord|hasło|пароль|\w*密码|\w*パスワード|비밀번호|(?:{_SERVICE}|jwt|webhook|totp|otp|mfa|shared) ?secret"
    r"|(?:api|secret|private|encryption|signing|ssh|wi ?fi|wpa) ?key|(?:security|secret) (?:question )?answer"
    r"|(?:api|access|refresh|auth|bearer|session|oauth|csrf|reset) ?token|(?:seed|recovery) phrase"
    r"|(?:db|database|smtp|ftp|user|admin|wi ?fi) (?:pass|pw)"
)
_KEY = (
    rf"token|secret|credential|(?:{_SERVICE}|licen[cs]e|activation|recovery|stripe|aws|openai) ?key|access key id"
    r"|authorization|bearer|jwt|session ?(?:id|cookie)|connection string|pass|pw|(?:recovery|backup) code"
)
_CODE = r"puk|otp|totp|(?:security|verification|access|door|gate|alarm|safe|lockbox|entry|[2m]fa) code"
_PERSONAL_NUMBER = (
    r"ssn|social security|social insurance|national insurance|nino|itin|passport|iban|mrn|nhs|medicare"
    r"|(?:national|tax|taxpayer|personal|government|citizen|resident|voter) (?:id|identity|identification)(?: card)?"
    r"|(?:id|identity) card|(?:driver'?s?|driving) licen[cs]e|tax file|medical record|health insurance|bank account"
    r"|routing|sort code|aadhaa?r|cpf|dni|nie|nif|nric|curp|pesel|bsn|personnummer|codice fiscale|steuer ?id"
    r"|sozialversicherungsnummer|身份证号?码?"
)
#: What may follow such a name without changing what the field holds, as in `password_hash` and `Passport no.`.
_ENDING = (
    r"s?(?: ?(?:\d+|#|number|num|nr|no|id|code|value|hash|hashed|digest|encrypted|plain|plaintext|text|raw"
    r"|confirm|confirmation|hint|salt|old|new))*"
)
_NO_SECRET = re.compile(
    r"yes|no|y|n|true|false|[01]|on|off|none|null|n/?a|unknown|(?:not )?(?:required|needed|set|supported|provided)"
    r"|optional|enabled|disabled|protected|included|(?:available )?(?:on|upon) request|\W*",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")


def _is_opaque(text: str) -> bool:
    """One long run of letters and digits, perhaps after a word such as `Bearer`."""
    *before, last = text.split()
    is_mixed = any(map(str.isdigit, last)) and any(map(str.isalpha, last))
    return len(before) < 2 and len(last) >= (8 if is_mixed else 20) and not _DATE.fullmatch(text)


def _has_digits(fewest: int, most: int = 40) -> Callable[[str], bool]:
    """A test for a code: digits and perhaps letters, in groups, but no amount and no phrase."""

    def fits(text: str) -> bool:
        is_code = re.fullmatch(r"[\w ./*-]+", text) and not re.search(r"(?<!\w)[a-z]{2,}|^\d+\.\d\d?$", text)
        return bool(is_code) and fewest <= sum(map(str.isdigit, text)) <= most and not _DATE.fullmatch(text)

    return fits


_KINDS: list[tuple[re.Pattern[str], Callable[[str], bool]]] = [
    (re.compile(rf"(?:^| )(?:{names}){_ENDING}$"), fits)
    for names, fits in (
        (_PASSWORD, lambda text: not _NO_SECRET.fullmatch(text)),
        (_KEY, _is_opaque),
        (_CODE, lambda text: bool(re.fullmatch(r"(?=.*\d)[\w#*-]{3,16}|\d{3} \d{3}", text))),
        ("pin(?!code)", lambda text: bool(re.fullmatch(r"\d{4,8}", text))),
        ("pincode", lambda text: bool(re.fullmatch(r"\d{4,5}", text))),  # In India, six digits are a postcode.
        ("cvv|cvc", _has_digits(3, 4)),
        (_PERSONAL_NUMBER, _has_digits(6)),
        (r"ssn last ?(?:4|four)|last ?(?:4|four) (?:of )?ssn", _has_digits(4, 4)),
        (r"(?:account|acct|id) (?:number|num|no)|ni|sin|tin", _has_digits(7)),
        (r"card|cc|pan", _has_digits(13, 19)),
    )
]


@lru_cache(maxsize=4096)
def _tests(names: tuple[str, ...]) -> tuple[Callable[[str], bool], ...]:
    """The tests of a value that these names call for: each name's own, and those of `api` with `key` inside it."""
    plain = [" ".join(re.findall(r"[\w'#]+", re.sub(r"\(.*?\)", " ", fold(name)).replace("’", "'"))) for name in names]
    bracketed = [inside for name in names for inside in re.findall(r"\((.*?)\)", fold(name))]
    last = [*plain[-1:], *bracketed, *(f"{outer} {inner}" for outer, inner in pairwise(plain[-2:]))]
    own = [fits for pattern, fits in _KINDS if any(pattern.search(name[-100:]) for name in last)]
    # An object such as `credentials` or `password` also has harmless members, so there the value must look the part.
    outer = [_is_opaque for pattern, _ in _KINDS[:2] if any(pattern.search(name[-100:]) for name in plain[:-1])]
    return (*own, *outer)


def may_be_private(*names: str) -> bool:
    """Whether some value would be private under these names, the outermost first."""
    return bool(_tests(names))


def is_private(names: Sequence[str], text: str) -> bool:
    """Whether a value is a credential or a personal identification number. `names` lead to it, the outermost first."""
    return bool(text.strip()) and any(fits(text.strip()) for fits in _tests(tuple(names)))
