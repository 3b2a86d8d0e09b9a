import json
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsg.auditing.concluding import audit_pair
from dsg.data import Example, Triple, read_examples
from dsg.realise import english
from dsg.realise.template import render
from dsg.realise.wording import Wording


def example(facts):
    """`Head | relation = value; relation = value`, with ` // ` between heads."""
    triples = []
    for part in facts.split(" // "):
        head, _, rest = part.partition("| ")
        triples += [Triple(head.strip(), *fact.split(" = ")) for fact in rest.split("; ")]
    return Example("1", tuple(triples))


GROUPED = {
    "Dusk | instance of = film; director = Ana_Rey; release date = 1950-00-00": (
        "Dusk is a 1950 film directed by Ana Rey."
    ),
    "Dusk | author = Bo Li; publisher = Orra; publication date = 1812": (
        "Dusk was written by Bo Li and published by Orra in 1812."
    ),
    "Tolby | instance of = capital; capital of = Peru; mascot = Orra": (
        "Tolby is the capital of Peru. Its mascot is Orra."
    ),
    "Tolby | country = Wales; instance of = capital; capital of = Orra": (
        "Tolby is the capital of Orra and is located in Wales."
    ),
    "Tolby | population = 1204500; number of shops = 12000; barcode = 5012345": (
        "Tolby has a population of 1,204,500, 12,000 shops and a barcode of 5012345."
    ),
    "Bo Li | award = Orra Award; award = Golden Leek; award = Tolby Prize": (
        "Bo Li has received an Orra Award, the Golden Leek and the Tolby Prize."
    ),
    "Bo Li | award = Orra Hall of Fame; award = Tolby Awards": (
        "Bo Li was inducted into the Orra Hall of Fame and honoured at the Tolby Awards."
    ),
    "Orran | occupation = poet; birth date = 3rd century BC; birth place = Tolby": (
        "Orran was a poet who was born in the 3rd century BC in Tolby."
    ),
    "Orran | birth date = 7 May 427 BC; death date = 347 BC": "Orran was born on 7 May 427 BC and died in 347 BC.",
    "Orra Bears | type = hockey team; league = Tolby League": (
        "The Orra Bears are a hockey team that play in the Tolby League."
    ),
    "Orran languages | type = language family": "The Orran languages are a language family.",
    "Orra | type = town; country = Peru; next to = Lake Tolby; inception = 1832": (
        "Orra is a town in Peru, next to Lake Tolby, established in 1832."
    ),
    "Orra | type = town; language used = Welsh": "Orra is a town. The language used is Welsh.",
    "acoustics | subclass of = physics": "Acoustics is a branch of physics.",
    "aspirin | subclass of = medicine": "Aspirin is a type of medicine.",
    "Tay | type = river; country = Scotland": "The Tay is a river in Scotland.",
    "Orra | type = historical country": "Orra was a historical country.",
    "Orra | type = historical novel": "Orra is a historical novel.",
    "Orra | part of = Tolby metropolitan area": "Orra is part of the Tolby metropolitan area.",
    "Orra | type = isle; located on = Eastern Europe": "Orra is an isle in Eastern Europe.",
    "Orra | type = hut; located on = Tolby Hill": "Orra is a hut on Tolby Hill.",
    "Orra | instance of = state of the United States; country = United States of America": (
        "Orra is a state of the United States."
    ),
    "Orra | part of = former Soviet Union": "Orra is part of the former Soviet Union.",
    "Bo Li | occupation = singer; genre = jazz; field of work = film; award = Orra Award": (
        "Bo Li is a singer who works in the field of film and in the jazz genre, and has received an Orra Award."
    ),
    "Bo Li | died = 1950; writing language = Welsh; award = Golden Leek": (
        "Bo Li wrote in Welsh, received the Golden Leek and died in 1950."
    ),
    "Orran | subclass of = Tolby languages": "Orran is one of the Tolby languages.",
    "Orran | part of = Tolby dialects; part of = Dusk Studios": (
        "Orran is part of the Tolby dialects and is part of Dusk Studios."
    ),
    "Dusk | instance of = film; origin = Japan; original language = Japanese": (
        "Dusk is a Japanese-language film from Japan."
    ),
    "Dusk | instance of = video game; genre = war game": "Dusk is a war video game.",
    "Dusk | creator = Bo Li; instance of = etching": "Dusk is an etching by Bo Li.",
    "Dusk | genre = novel; author = Bo Li // Bo Li | occupation = judge; nationality = Peru": (
        "Dusk is a novel by the Peruvian judge Bo Li."
    ),
    "Leith | located in = Scotland // Tolby | located in = Scotland": "Leith and Tolby are located in Scotland.",
    "Orra | type = village; district = Tolby; country = Peru // Peru | contains territorial unit = Tolby": (
        "Orra is a village in Tolby, Peru."
    ),
    "Orra | eatType = pub; food = Thai; near = The Mill; priceRange = high; familyFriendly = no": (
        "Orra is a pub near The Mill. It serves Thai food, has a high price range and is not family friendly."
    ),
    "Orra 2 | weight_g = 180; hasNFC = no": "Orra 2 weighs 180 g and does not have NFC.",
    "| price = 4.50; colour = red": "The price is 4.50, and the colour is red.",
}

PRONOUNS = {
    "Ana Rey | occupation = judge; mother = Di Rey": "Ana Rey is a judge whose mother is Di Rey.",
    "Ana Rey | occupation = judge; mother = Di Rey; gender = F": "Ana Rey is a judge. Her mother is Di Rey.",
    "Bo Li | occupation = judge; gender = non-binary": "Bo Li is a judge whose gender is non-binary.",
    "Bo Li | floor = 3; department = Sales": "Bo Li is on floor 3. The department of Bo Li is Sales.",
    "Runner | price = $50; gender = female": "Runner costs $50. Its gender is female.",
    "Bo Li | occupation = poet; born = 1801-02-03; died = 1870": "Bo Li (3 February 1801 – 1870) was a poet.",
}

# Each has a wording that would be wrong for it, and right for another head.
HEADS = {
    "Orra Hall | type = museum; city = Tolby; country = Wales // Bo Li | occupation = judge": (
        "Orra Hall is a museum in Tolby, Wales. Bo Li is a judge."
    ),
    "Dusk | genre = novel; author = Bo Li // Li | genre = film": "Dusk is a novel by Bo Li. Li is a film.",
    "Dusk | instance of = album; performer = Orra // Orra | instance of = album": (
        "Dusk is an album by Orra, which is also the name of an album."
    ),
    "Dusk | author = Bo Li // Bo Li | genre = novel": "Dusk was written by Bo Li, who has created novels.",
    "Open Source | source of income = Acme": "Open Source's source of income is Acme.",
    "2014 Orra season | season of league = Orra": "The 2014 Orra season was a season of Orra.",
    "Acme | director = Bo Li": "Acme is directed by Bo Li.",
    "Acme | type = bank; director = Bo Li": "Acme is a bank. Its director is Bo Li.",
    "Acme | type = school; student = Bo Li": "Acme is a school. Its student is Bo Li.",
    "Orra Trophy | country = Peru": "The Orra Trophy is associated with Peru.",
    "Orra | type = fire": "The type of Orra is fire.",
    "Marks & Spencer | type = company": "Marks & Spencer is a company.",
    "Bo Li | occupation = judge; sport = tennis": "Bo Li is a judge who is active in tennis.",
    "Lasagne | cuisine = Italian": "The cuisine of Lasagne is Italian.",
    "Orra | type = kettle; price = £20; country = China": "Orra is a kettle. It is from China and costs £20.",
    "2003 Tolby Open | location = Tolby": "The 2003 Tolby Open was held in Tolby.",
    "MS Orra | country = Peru": "MS Orra is associated with Peru.",
    "Orra Park | country = Peru": "Orra Park is located in Peru.",
    "Whisk | category = kitchen": "Whisk is in the kitchen category.",
    "Tay | instance of = river; located in = Oregon; located in = Nevada": "The Tay is a river in Oregon and Nevada.",
    "Orra | instance of = embassy of Peru; city = Berlin": "Orra is an embassy of Peru in Berlin.",
    "Orra | league level below = Tolby": "The league level below Orra is Tolby.",
}

FACTS = {
    "dishwasher_safe = Yes": "is dishwasher safe",
    "petsAllowed = N": "does not allow pets",
    "Outdoor Seating = FALSE": "does not have outdoor seating",
    "has_sunroof = 1": "has a sunroof",
    "Is it waterproof? = no": "is not waterproof",
    "can fold = no": "cannot fold",
    "legendary = true": "is legendary",
    "smoker = no": "is not a smoker",
    "Screen Size (in) = 6.10": "has a screen size of 6.10 inches",
    "price_eur = 1,200.00": "costs €1,200.00",
    "warranty_years = 1": "has a warranty of 1 year",
    "size_h = 2; power_w = 60": "has a size h of 2 and 60 W of power",
    "age = 1": "is 1 year old",
    "number of doors = 1": "has one door",
    "flows into = North Sea": "flows into the North Sea",
    "evolves into = Tolby": "evolves into Tolby",
    "repealed by = Tolby": "was repealed by Tolby",
    "capital of = Peru": "is the capital of Peru",
    "enemy of = Bo Li": "is an enemy of Bo Li",
    "account at = Tolby": "has an account at Tolby",
    "compatible with = iOS": "is compatible with iOS",
    "item is subject of = Dusk": "is the subject of Dusk",
    "takes place in fictional universe = Dusk": "takes place in the fictional universe Dusk",
    "valid in period = Dusk": "is valid in the period Dusk",
    "modified version of = Dusk": "is a modified version of Dusk",
    "coextensive with = Tolby": "is coextensive with Tolby",
    "cover art by = Bo Li": "has cover art by Bo Li",
    "located in/on feature = Tolby": "is located in or on Tolby",
    "year of birth = 1990": "was born in 1990",
}

FACTS |= {
    "type = x-ray telescope": "is an x-ray telescope",
    "type = Ugandan restaurant": "is a Ugandan restaurant",
    "type = mRNA vaccine": "is an mRNA vaccine",
    "type = 8-bit console": "is an 8-bit console",
    "type = Cookware": "is cookware",
    "instance of = hosting service": "is a hosting service",
    "type = furniture": "is furniture",
    "number of buses = 1": "has one bus",
    "number of shelves = 1": "has one shelf",
    "list of = aircraft": "is a list of aircraft",
    "bathrooms = 1.5": "has 1.5 bathrooms",
    "elevation = 6210 foot": "is 6210 feet above sea level",
    "area = 213518 square mile": "has an area of 213,518 square miles",
    "depth = 1 foot": "is 1 foot deep",
    "speed = 30 kilometre per hour": "has a speed of 30 kilometres per hour",
    "member of = Yes": "is a member of Yes",
    "influenced by = No": "was influenced by No",
    "located in = Tolm, Ohio; located in = Brell, Texas": "is located in Tolm, Ohio, and Brell, Texas",
    "serves = Tolm, Ohio; serves = Brell; serves = Oske, Maine": "serves Tolm, Ohio; Brell; and Oske, Maine",
    "inception = 1870s": "was established in the 1870s",
    "inception = -0340-00-00": "was established in 340 BC",
    "born = -0044-03-15T00:00:00Z": "was born on 15 March 44 BC",
    "start = 2025-09-17T14:00:00": "started on 17 September 2025 at 14:00",
    "start = 2125-09-17T14:00:30+02:00": "starts on 17 September 2125 at 14:00:30 UTC+02:00",
    "instance of = human; occupation = judge": "is a judge",
    "type = album; language of work or name = Polish": "is a Polish-language album",
    "language of work or name = Polish; author = Bo Li": "was written in Polish by Bo Li",
    "original language of film or TV show = Polish": "is a Polish-language production",
    "location = Tolby; point in time = 1950": "took place in Tolby in 1950",
    "death place = Tolby; burial place = Tolby": "died in Tolby and was buried there",
    "hair colour = black hair": "has black hair",
    "cast = Bo Li; origin = Poland": "is a Polish production starring Bo Li",
    "member of sports team = Ely Suns; member of sports team = FC Arles": "is a member of the Ely Suns and FC Arles",
    "performer = Bo Li; publication date = 1966": "is a 1966 release by Bo Li",
    "parking = none; outdoor space = yard": "has a yard and no parking",
    "mass = 67.0 kilogram": "weighs 67 kilograms",
    "part of = International Arts, Crafts and Trades Association": (
        "is part of the International Arts, Crafts and Trades Association"
    ),
    "parking = garage": "has garage parking",
    "parking = none": "has no parking",
    "outdoor space = balcony": "has a balcony",
    "transmission = Manual": "has a manual transmission",
    "roof type = tile": "has a tile roof",
    "property type = loft; furnished = no": "is an unfurnished loft",
    "monthly rent = $900; pets allowed = yes": "rents for $900 a month and allows pets",
    # Facts that have ended, or are dated.
    "located in (until 1990) = Gefel County": "was in Gefel County until 1990",
    "type = town; located in = Harn; located in (formerly) = Gefel": "is a town in Harn and was formerly in Gefel",
    "capital of (from 1933 to 1945) = Peru": "was the capital of Peru from 1933 to 1945",
    "population (in 2021) = 3700000; population (in 1900) = 90": "had a population of 90 in 1900 and 3,700,000 in 2021",
    "type (until the 12th century) = abbey": "was an abbey until the 12th century",
    "award received (in 1921) = Tolby Prize": "received the Tolby Prize in 1921",
    "position held (from 14 to 37) = Emperor of Peru": "served as Emperor of Peru from 14 to 37",
    "award received (in 2009) = Princess of Peru Award": "received the Princess of Peru Award in 2009",
    "carries (formerly) = Route 9": "formerly carried Route 9",
    "owned by (until 2131) = Acme": "is owned by Acme until 2131",
    "type = town; mayor (until 1990) = Bo; mayor = Di": "is a town. Its mayor is Di and was Bo until 1990",
}

PEOPLE = {
    "Ana Brell and Tom Oske | occupation = poet; birth place = Tolm": (
        "Ana Brell and Tom Oske are poets who were born in Tolm."
    ),
    "Ana Rey | HasFather = Al Oske; HasMother = Di Oske": "Ana Rey is the child of Al Oske and Di Oske.",
    "Ana Rey | number of children = 3; child = Di Oske": "Ana Rey has three children, including Di Oske.",
    "Ana Rey | spouse = Al Oske // Al Oske | spouse = Ana Rey": "Ana Rey is married to Al Oske.",
    "Ana Rey | occupation = judge; employer = Acme; birth place = Tolm; father = Al Oske": (
        "Born in Tolm, Ana Rey is a judge who has worked for Acme. Rey's father is Al Oske."
    ),
    "Ana Rey | occupation = judge; employer = Acme; father = Al Rey": (
        "Ana Rey, whose father is Al Rey, is a judge who has worked for Acme."
    ),
    "Zhao Huang | died = 1279; father = Al Oske": "Zhao Huang, whose father was Al Oske, died in 1279.",
}

TIMES = {
    "Orra | mayor (since 2020) = Bo Li; mayor (until 2020) = Di Li": (
        "The mayor of Orra was Di Li until 2020 and has been Bo Li since 2020."
    ),
    "Bo Li | participant in (in 1984) = 1984 Orra Games": "Bo Li took part in the 1984 Orra Games.",
    "Orra | member of (since 1976) = Tolby Union": "Orra has been a member of the Tolby Union since 1976.",
    "Orra | writes in (from 1976) = Welsh": "Orra has written in Welsh since 1976.",
    "Orra | mayor (since 2020) = Bo Li": "The mayor of Orra has been Bo Li since 2020.",
    "Bo Li | residence (since 1950) = Tolm; died = 1990": "Bo Li died in 1990 and lived in Tolm from 1950.",
    "Bo Li | office held (from 2009 to 2013) = Mayor of Tolm; office held (until 2005) = Mayor of Tolm": (
        "Bo Li served as Mayor of Tolm until 2005 and from 2009 to 2013."
    ),
    "Bo Li | award (in 2003) = Golden Leek; award (in 1999) = Orra Prize": (
        "Bo Li received the Orra Prize in 1999 and the Golden Leek in 2003."
    ),
}

SAID_ONCE = {
    "Orra | type = district of Peru; region = Puno // Puno | country = Peru": "Orra is a district in Puno, Peru.",
    "Dusk | genre = novel; author = Bo Li // Bo Li | genre = novel": "Dusk is a novel by Bo Li.",
    "Battle of Tolm | type = battle; part of = Orra War": "The Battle of Tolm was part of the Orra War.",
    "Orra | city = Tolm; owner = Acme // Acme | city = Tolm": (
        "Orra is located in Tolm and is owned by Acme, which is also located in Tolm."
    ),
    "Orra | restored by = Bo Li; restored = 1998": "Orra was restored by Bo Li in 1998.",
    "Bo Li | manner of death = natural causes; cause of death = cancer": "Bo Li died of natural causes (cancer).",
}

FIELDS = {
    "Orra | ship class = cargo ship": "The ship class of Orra is cargo ship.",
    "Orra | menu = trout; menu = soup": "The menu of Orra includes trout and soup.",
    "Orra | status = Delayed": "Orra is delayed.",
    "Orra | condition = good": "Orra is in good condition.",
    "Orra | condition = asthma": "The condition of Orra is asthma.",
    "Orra | queen seen = yes; reply sent = no": "The queen of Orra is seen, and the reply is not sent.",
    "Orra | fees paid = no": "The fees of Orra are not paid.",
    "Orra | hand signed = yes; fully paid = no": "Orra is hand signed but not fully paid.",
    "Orra | frost hardy = no": "Orra is not frost hardy.",
    "Orra | to = United States; from = Leith": "Orra goes from Leith to the United States.",
    "Orra | to = Leith": "Orra goes to Leith.",
    "Orra | sold out = no": "Orra is not sold out.",
    "Orra | years of experience = 7": "Orra has seven years of experience.",
    "Orra | reviews = 1204; price = £48000": "Orra has 1,204 reviews and costs £48,000.",
    "Orra | type = red wine; region = Rioja": "Orra is a red wine from Rioja.",
    "Orra | price = 1299; currency = €": "Orra costs €1,299.",
    "Orra | currency = EUR; population = 90": "Orra has a population of 90. Its currency is EUR.",
    "Orra | pay min = 5; pay max = 9": "Orra has a minimum pay of 5 and a maximum pay of 9.",
    "Orra | min played = 90": "The min played for Orra is 90.",
    "Orra | students enrolled = 1": "Orra has one student enrolled.",
    "Orra | type = hiking boots; material = Leather": "Orra is a pair of hiking boots made of leather.",
    "Orra | material = Kevlar": "Orra is made of Kevlar.",
}

TEXTS = GROUPED | PRONOUNS | PEOPLE | HEADS | TIMES | SAID_ONCE | FIELDS
TEXTS |= {f"Orra | {fact}": f"Orra {said}." for fact, said in FACTS.items()}


@pytest.mark.parametrize("facts", TEXTS)
def test_wording(facts):
    assert render(example(facts)) == TEXTS[facts]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ({"address": {"street": "2 Quay Road", "city": "Tolm"}}, "Orra is located at 2 Quay Road in Tolm."),
        ({"address": {"type": "depot"}}, "The address type of Orra is depot."),
        ({"time": {"prep_minutes": 10}}, "Orra has a prep time of 10 minutes."),
        ({"time": {"zone": "CET"}}, "The time zone of Orra is CET."),
        ({"nutrition": {"protein_g": 18}}, "Orra has 18 g of protein."),
        ({"hours": {"monday": "08:00-18:00"}}, "The hours on Monday for Orra are 08:00-18:00."),
        ({"parking": {"street": True}}, "Orra has street parking."),
        ({"temp_max_c": 7}, "Orra has a maximum temperature of 7 °C."),
        ({"weight": {"value": 3, "unit": "kg"}}, "Orra weighs 3 kg."),
        ({"pay": {"max": 70000, "currency": "£"}}, "Orra has a maximum pay of £70,000."),
        (
            {"piers": [{"length_m": 54}, {"length_m": 51}]},
            "A pier of Orra is 54 m long. Another pier is 51 m long.",
        ),
        (
            {"surveys": [{"year": 2015, "length_m": 54, "area_km2": 3}]},
            "A survey of Orra dates from 2015 and records a length of 54 m and an area of 3 km².",
        ),
        (
            {"checkups": [{"date": "2020-01-02", "weight_kg": 5}]},
            "The checkup date of Orra is 2 January 2020. The 2 January 2020 checkup records a weight of 5 kg.",
        ),
        (
            {"shipments": [{"carrier": "Tolm Post", "weight_kg": 2}]},
            "The shipment carrier of Orra is Tolm Post. The Tolm Post shipment weighs 2 kg.",
        ),
    ],
)
def test_nested_fields(data, text, tmp_path):
    (path := tmp_path / "data.jsonl").write_text(json.dumps({"data": {"name": "Orra", **data}}))
    [record] = read_examples(path)
    assert render(record) == text
    assert audit_pair(record, text).errors == []


@pytest.mark.parametrize("facts", GROUPED)
def test_the_words_show_no_fault(facts):
    """Without the verifier, a verb or a denial is a doubt in any text."""
    audit = audit_pair(example(facts), render(example(facts)))
    assert (audit.errors, audit.unsupported, audit.omitted, audit.repeated) == ([], [], [], [])


@pytest.mark.parametrize(
    "fact",
    [
        "url = https://orra.example/a_b",
        "email = a_b@orra.example",
        "SKU = AB_007",
        "code = NO",
        "retirement age = 67 years old",
        "used metre = free",
    ],
)
def test_values_stay_whole(fact):
    assert render(example(f"iPod | {fact}")).endswith(f" of iPod is {fact.partition(' = ')[2]}.")


@pytest.mark.parametrize("name", ["sales (in 1000)", "score (from 1 to 5)", "price (in 2020 dollars)"])
def test_a_unit_in_brackets_is_no_time(name):
    assert name in render(example(f"Orra | {name} = 3"))


def test_dates_follow_the_wording():
    assert render(example("Bo Li | born = 1950-02-03"), Wording("month-first")) == "Bo Li was born on February 3, 1950."


KNOWN = [
    name.replace("*", "item").replace("@", "area")
    for row in english.table("relations.txt")
    for name in row[0].split(", ")
]
GRAMMAR = sorted(word for kind in ("preposition", "auxiliary", "permits", "active") for word in english.WORDS[kind])
PIECES = st.sampled_from(
    [*GRAMMAR, "it", "or", "owns", "accept", "colours", "kg", "(cm)", "{}", "|", "count", "safe", "(in 1990)"]
)
DATED = st.sampled_from(KNOWN).map("{} (until 1990)".format)
RELATIONS = st.sampled_from(KNOWN) | DATED | st.lists(PIECES, max_size=4).map(" ".join) | st.text(max_size=8)
NAMES = ["Orra", "Bo Li", "Tolby County", "Peru", "novel", "1950", "12 kg", "{bare}|x", "Quiet Hall"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(NAMES), RELATIONS, st.sampled_from(NAMES)), min_size=1, max_size=6))
def test_every_name_of_any_graph_is_said(triples):
    text = render(Example("1", tuple(Triple(*triple) for triple in triples))).lower().replace("peruvian", "peru")
    assert [name for head, _, tail in triples for name in (head, tail) if name.lower() not in text] == []


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=3), RELATIONS, st.sampled_from(["yes", "no", "1"]) | st.text()), max_size=4))
def test_any_strings_give_one_line(triples):
    assert not re.search(r"[\n\r]|^ | $", render(Example("1", tuple(Triple(*triple) for triple in triples))))


def test_a_large_graph_is_quick():
    triples = [Triple(f"P{n}", "located in", f"P{n + 1}") for n in range(2000)]
    triples += [Triple("Orra", f"field {n}", f"V{n}") for n in range(2000)]
    start = time.process_time()
    assert render(Example("1", tuple(triples))).count("V1999") == 1
    assert time.process_time() - start < 5
