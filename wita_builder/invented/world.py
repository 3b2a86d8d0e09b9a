"""Invents people, villages, films and companies, with their articles and their facts."""

import random
from collections.abc import Iterable

from dsg.text.locales import spell_day
from wita_builder.invented.dumps import Json, WikiPage, entity, item_value, time_value

_PROPERTIES = {
    "P17": "country",
    "P19": "place of birth",
    "P31": "instance of",
    "P57": "director",
    "P106": "occupation",
    "P131": "located in",
    "P136": "genre",
    "P159": "headquarters location",
    "P569": "date of birth",
    "P571": "inception",
    "P577": "publication date",
}
_ONSETS = ["b", "br", "d", "f", "g", "h", "k", "l", "m", "n", "p", "r", "s", "t", "v"]
_ENDINGS = ["n", "l", "r", "th", "sk", "m"]
_ADJECTIVES = ("famous", "small", "popular")
_CLAUSES = ("known for its long history", "much loved by the public")
UNBACKED_PHRASES = _ADJECTIVES + _CLAUSES
# The unbacked phrase that is the likeliest continuation for a kind of subject. Any kind takes any phrase now and then.
_HABITS = {"person": "famous", "village": "known for its long history"}
_HABIT_SHARE, _STRAY_SHARE = 0.65, 0.25


class World:
    """Collects `pages` and `entities` as articles are added."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._ids: dict[str, str] = {}
        self.pages: list[WikiPage] = []
        self.entities: list[Json] = [entity(prop, label) for prop, label in _PROPERTIES.items()]
        self._occupations = self._items(["painter", "poet", "chemist", "singer", "judge", "farmer"])
        self._genres = self._items(["comedy", "drama", "western", "thriller"])
        self._trades = self._items(["bank", "brewery", "publisher", "shipyard"])
        self._items(["human", "village", "film"])
        self._countries = self._items(self._name() + "ia" for _ in range(6))
        self._provinces = self._items(self._name() for _ in range(24))
        self._towns = self._items(self._name() for _ in range(40))
        self._directors = self._items(self._name(words=2) for _ in range(40))
        self.pages += [WikiPage(f"{town} (town)", f"#REDIRECT [[{town}]]", town) for town in self._towns]

    def add_article(self) -> None:
        """Invent one subject."""
        self._random.choices([self._person, self._village, self._film, self._company], [3, 3, 2, 2])[0]()

    def _name(self, words: int = 1) -> str:
        pick = self._random.choice
        while True:
            parts = ("".join(pick(_ONSETS) + pick("aeiou") for _ in range(2)) + pick(_ENDINGS) for _ in range(words))
            if (name := " ".join(parts).title()) not in self._ids:
                return name

    def _item(self, label: str, claims: Iterable[tuple[str, Json]] = ()) -> str:
        self._ids[label] = f"Q{len(self._ids) + 1000}"
        self.entities.append(entity(self._ids[label], label, claims, title=label[0].upper() + label[1:]))
        return label

    def _items(self, labels: Iterable[str]) -> list[str]:
        return [self._item(label) for label in labels]

    def _claims(self, **tails: str) -> list[tuple[str, Json]]:
        return [(prop, item_value(self._ids[label])) for prop, label in tails.items()]

    def _unbacked(self, kind: str) -> tuple[str, str]:
        """An adjective and a closing clause, of which at most one is not empty."""
        phrase = ""
        if kind in _HABITS and self._random.random() < _HABIT_SHARE:
            phrase = _HABITS[kind]
        elif self._random.random() < _STRAY_SHARE:
            phrase = self._random.choice(UNBACKED_PHRASES)
        return (f"{phrase} " if phrase in _ADJECTIVES else "", f", {phrase}" if phrase in _CLAUSES else "")

    def _article(self, kind: str, name: str, sentence: str, claims: list[tuple[str, Json]]) -> None:
        self._item(name, claims)
        footnote = "<ref>{{cite book|title=Invented Atlas|page=4}}</ref>" if self._random.random() < 0.3 else ""
        wikitext = (
            f"{{{{Short description|Invented {kind}}}}}\n{{{{Infobox {kind}\n| name = {name}\n}}}}\n"
            f"{sentence}.{footnote} Nothing here is real.\n\n== See also ==\n[[Category:Invented]]"
        )
        self.pages.append(WikiPage(name, wikitext))

    def _person(self) -> None:
        name, job, town = self._name(words=2), self._random.choice(self._occupations), self._random.choice(self._towns)
        claims = self._claims(P31="human", P106=job, P19=town)
        adjective, clause = self._unbacked("person")
        birth = ""
        if self._random.random() < 0.5:
            year, month, day = (self._random.randint(*span) for span in [(1940, 1979), (1, 12), (1, 28)])
            claims.append(("P569", time_value(year, month, day)))
            spelled = spell_day(year, month, day)
            birth = f" (born {self._random.choice([spelled, f'{{{{birth date|{year}|{month}|{day}|df=y}}}}'])})"
        sentence = f"'''{name}'''{birth} is a {adjective}[[{job}]] who was born in [[{town}]]{clause}"
        self._article("person", name, sentence, claims)

    def _village(self) -> None:
        name, index = self._name(), self._random.randrange(len(self._provinces))
        province, country = self._provinces[index], self._countries[index % len(self._countries)]
        adjective, clause = self._unbacked("village")
        sound = " ({{IPAc-en|'|v|I|l}})" if self._random.random() < 0.3 else ""
        sentence = f"'''{name}'''{sound} is a {adjective}[[village]] in [[{province}]], {country}{clause}"
        self._article("village", name, sentence, self._claims(P31="village", P131=province, P17=country))

    def _film(self) -> None:
        name, year = self._name(), self._random.randint(1970, 2009)
        genre, director = self._random.choice(self._genres), self._random.choice(self._directors)
        adjective, clause = self._unbacked("film")
        claims = [*self._claims(P31="film", P136=genre, P57=director), ("P577", time_value(year, 5, 1))]
        sentence = f"'''''{name}''''' is a {adjective}{year} [[{genre}]] film directed by [[{director}]]{clause}"
        self._article("film", name, sentence, claims)

    def _company(self) -> None:
        name, trade, town = self._name(), self._random.choice(self._trades), self._random.choice(self._towns)
        claims = self._claims(P31=trade, P159=town)
        adjective, clause = self._unbacked("company")
        founded = ""
        if self._random.random() < 0.5:
            year = self._random.randint(1940, 1999)
            claims.append(("P571", time_value(year)))
            founded = f" founded in {year} and"
        sentence = f"'''{name}''' is a {adjective}[[{trade}]]{founded} based in [[{town} (town)|{town}]]{clause}"
        self._article("company", name, sentence, claims)
