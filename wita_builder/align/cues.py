"""The wordings that state common relations, as patterns over a sentence's skeleton.

In a skeleton `@` is the head, `§` the tail, `¤` a tail used as an adjective ("French"), `D` another date and `N`
another name. In a pattern `T` is either kind of tail, `~` passes over the earlier members of a list or an address, and
`…` over a few words of the same clause. Where several relations are stated for one pair, the first here wins.

Any other property is stated by one of its own names near the tail. A pattern belongs here only if, on real leads, it
finds a stated triple that the names miss, or refuses a false one that they let in.
"""

import re

# What is "bounded by", "west of" or "off" a place is not in it.
_NOT_ELSEWHERE = (
    r"^(?!.*\b(?:bounded|bordered|bordering|between|off|near|(?<!the )(?:north|south)?(?:north|south|east|west) of)"
    r"(?!-)\b(?:(?!\bin )[^;]){0,80}§).*?"
)
_IN = r"(?:\b(?:in|of|at|on|within|from|across|throughout) (?:[a-z-]+ ){0,3}|[N@],? \(?)~§|§'s"
_PLACE = rf"{_NOT_ELSEWHERE}(?:{_IN})"
_BY = r"\bby (?:[a-zN-]+ ){0,3}~§"
# From "is" to the noun that says what the head is, before any preposition or clause brings up something else
_PREDICATE = (
    r"(?:\b(?:is|was|are|were|refers to)\b|@,(?= an? ))(?:\b(?:one|type|kind|form|sort|class|branch|genre|style|"
    r"variety|breed|piece|set|group|series|any) of\b|(?!\b(?:in|of|on|at|to|by|for|from|with|about|under|between|"
    r"who|which|that|whose|where|when)\b)[^;]){0,160}?"
)
_WHAT_IT_IS = rf"{_PREDICATE}T|§ (?:of )?@"
# "is a jazz singer" and "the jazz singer X", but not "the son of a jazz singer"
_DESCRIBED = rf"{_PREDICATE}T|T[^,;()]{{0,30}}@|@, (?:the )?(?:[a-zN-]+ )?T"
_NATIONALITY = rf"(?:{_PREDICATE}|^)(?:¤(?![- ](?:language|speaking|born))|§ (?!and|or|in|who|that|with)[a-z])"
_ABOUT = r"(?:c\.|ca\.|circa|about|around|probably|before|after|bapti[sz]ed|on|in|AD|[*†])? ?"
_LIFE_START = rf"[(;,)] ?{_ABOUT}§(?:[/ ,][^–—();]{{0,40}})?(?:\([^()]*\) ?)?[–—-]"
_LIFE_END = rf"[D?][^–—();]{{0,40}}[–—-] ?{_ABOUT}§[^()]{{0,60}}\)"
_NOT_A_REIGN = r"^(?!.*\b(?:reigned|ruled|r\.|fl\.|floruit|flourished|active|reign) [^;()]{0,25}§).*"
_DATED_WORK = r"\b(?:an?|the) (?:[a-zN-]+ ){0,2}§[ -](?![–—])"

_ENGLISH = {
    # Dates
    "P569": rf"(?:\b(?:born|b\.)[^;()–]{{0,60}}?§|{_NOT_A_REIGN}{_LIFE_START})",
    "P570": rf"(?:\b(?:died|d\.|death|killed|executed)…§|{_NOT_A_REIGN}{_LIFE_END})",
    "P577": r"\b(?:releas|publish|premier|issued|aired|appeared|launch|debut|written)\w*[^;]{0,80}?§"
    rf"|{_DATED_WORK}|@ \(§\)",
    "P571": r"\b(?:founded|established|formed|created|built|incorporated|opened|constructed|launched|introduced"
    rf"|started|began|painted|completed|chartered|since|existed)\b[^;]{{0,70}}?§|{_DATED_WORK}|{_LIFE_START}",
    "P576": r"\b(?:dissol|abolish|demolish|disband|closed|until|defunct)\w*…§"
    rf"|\b(?:existed|from|between)…D (?:to|and) §|{_LIFE_END}",
    "P580": rf"\b(?:from|began|started|since|between|premiered)…§|{_LIFE_START}",
    "P582": rf"\b(?:until|ended|(?:D|from…) (?:to|and)) (?:on |in )?§|{_LIFE_END}",
    "P585": rf"\b(?:held|took place|occurred|fought|happened|signed)\b[^;]{{0,80}}?§|{_DATED_WORK}",
    "P1082": r"\bpopulation[^;]{0,80}?§|§ (?:people|inhabitants|residents)",
    # People
    "P19": r"\bborn\b[^;()–]{0,50}?(?:\b(?:in|at) |[DN], )~§|T-born|\bnative of ~§|[(;] ?D,? (?:in )?~§[^()]{0,30}–",
    "P69": r"\b(?:educated|studied|graduat\w+|alumn\w+|attended)\b…§",
    "P108": r"\b(?:work\w*|professor|employ\w*|teach\w*|taught|research\w*)\b…\b(?:at|for|by) ~§",
    "P54": r"\bplay\w*\b[^;]{0,80}?\b(?:for|with) …§|\bfor ~§",
    "P102": r"\b(?:member|leader)\b"
    r"…\b(?:of|for) …§|T (?:party )?politician",
    "P166": r"\b(?:won|awarded|recipient|received|winner|winning|laureate)\b…§|§[- ](?:winn|laureate)",
    "P241": r"\b(?:served|fought|officer|general|admiral|soldier|veteran)\b…\b(?:in|of|during) ~§",
    "P551": r"\b(?:lives|lived|living|resid\w+|based) in ~§",
    "P1412 P6886": r"T[- ](?:language|speaking)|\b(?:wrote|writes|writing|speaks|sings) …in ~T",
    "P140": rf"{_PREDICATE}¤|\bof ~§",
    "P101": r"\b(?:field|speciali\w+|work|research|contributions|known for|pioneer)\b…§",
    # Works and organisations
    "P57": rf"\bdirect(?:ed|or)\b…§|\bfilm {_BY}",
    "P58": r"\b(?:written|screenplay|scripted)\b…§",
    "P272": r"\b(?:produced|production)\b…§",
    "P86": r"\b(?:composed|music|score|opera|symphony)\b…\bby …§",
    "P161": r"\b(?:star(?:ring|s|red)|featur\w+|cast|voices?)\b[^;]{0,200}?§",
    "P123": rf"\b(?:published|released)\b…{_BY}",
    "P750": r"\b(?:distributed|released)\b…\b(?:by|through) ~§",
    "P264": r"\b(?:released|signed|label)\b…§|\b(?:on|through) ~§",
    "P449": r"\b(?:aired|airs|broadcast|premiered|ran|shown)\b…§|\b(?:on|for) ~§",
    "P400": r"\b(?:for|on) …§",
    "P112": r"\b(?:founded|established|formed|started|created)\b…\bby …§",
    "P50 P175 P170 P176": rf"{_BY}|§'s",
    "P179": r"\b(?:in|of) ~§",
    "P840": r"\b(?:set|takes place) …§",
    "P159": rf"\b(?:headquarter\w*|based|offices?)\b…(?:{_IN})(?! (?:metropolitan )?area)|§-based",
    "P740": rf"\b(?:formed|founded|established|originat\w+)\b…(?:{_IN})|\b(?:band|group|duo|trio) from ~§",
    "P127 P749": r"\b(?:owned|subsidiary|division|unit)\b…§",
    "P138": r"\b(?:named|name) (?:\w+ )?(?:after|for|from|honou?r)…§",
    # Places
    "P1376": r"\b(?:capital|seat|administrative cent(?:re|er))\b[^;]{0,70}?\b(?:of|in) …§",
    "P47": r"\b(?:border|bound|neighbo|adjacent|adjoin)\w*[^;]{0,150}?§|\bbetween …§",
    "P190": r"\b(?:twinned|twin town|sister city)\b…§",
    "P206": r"\b(?:on|along|by|beside|shores? of|coast of|banks? of|mouth of|in) (?:[a-z]+ )?~§",
    "P527": r"\b(?:consist\w*|compris\w+|composed|includ\w+|contain\w*|made up|encompass\w+|members)\b"
    r"[^;]{0,100}?§",
    # What needs no word of its own
    "P106 P39 P412 P413": rf"{_DESCRIBED}|\b(?:as|been|became|who (?:is|was)) (?:(?!of |to |by )[\w-]+,? ){{0,6}}T",
    "P31 P279 P105": _WHAT_IT_IS,
    "P136 P452 P135": rf"{_DESCRIBED}|\b(?:known|noted|famous|speciali\w+|writer|author|composer|exponent)\b…T",
    "P641 P118": "T",
    "P27": rf"{_NATIONALITY}|\b(?:from|(?:citizen|national|subject) of) ~§",
    "P495": rf"{_NATIONALITY}|\b(?:from|originat\w+ in) ~§",
    "P17": rf"{_PLACE}|{_NATIONALITY}|\bin the (?:[a-z-]+ )?T (?:state|region|province|city|county|district|island)",
    "P131 P30 P276 P706 P4552": _PLACE,
    "P361 P171": rf"{_NOT_ELSEWHERE}(?:\b(?:part|member|one|branch|region|genus|family|order|species)\b…\b(?:of|in) …§"
    r"|\bin ~§)",
}
_ANY_LANGUAGE = {
    "P569": rf"\* ?§|{_LIFE_START}",
    "P570": rf"† ?§|{_LIFE_END}",
    "P19": r"\* ?D \w+ ~§",
    "P20": r"† ?D \w+ ~§",
    "P106 P39 P31 P279 P136 P641 P27 P495 P17 P131 P30 P577": "T",
}
_MACROS = {"T": "[§¤]", "~": r"(?:(?:the|and|or|[ND@])(?:'s)?[, ]+){0,12}", "…": r"[^;()]{0,50}?"}


def _compile(table: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {
        prop: re.compile(re.sub("[T~…]", lambda macro: _MACROS[macro[0]], pattern))
        for properties, pattern in table.items()
        for prop in properties.split()
    }


ENGLISH, ANY_LANGUAGE = _compile(_ENGLISH), _compile(_ANY_LANGUAGE)
