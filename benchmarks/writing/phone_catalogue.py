"""An invented phone catalogue, whose descriptions have a language model's habits.

They vary in wording and order, leave facts out, praise, and add claims that no column holds.
"""

import random

_BRANDS = ["Orra", "Velmo", "Kestro", "Nuvia", "Talvik", "Zanth"]
_SERIES = ["Note", "Edge", "Lite", "Max", "Neo", "Go", "Prime", "Air"]
_COLOURS = ["black", "silver", "midnight blue", "forest green", "white", "coral"]
_PRAISE = ["", "", "stunning ", "vibrant ", "crisp "]
_OPENINGS = [
    "The {name} is a {colour} phone with a {praise}{screen} screen and {storage} of storage.",
    "The {name} features a {praise}{screen} screen and offers {storage} of storage in a sleek {colour} finish.",
    "Designed for life on the go, the {name} comes in {colour} with a {screen} screen and {storage} of storage.",
    "The {name} has a {praise}{screen} screen and {storage} of storage.",
]
_INSIDES = [
    "It has a {battery} battery and a {camera} camera.",
    "Its {battery} battery keeps you going all day, and its {camera} camera captures every detail.",
    "It packs a long-lasting {battery} battery and a {camera} camera, perfect for photography lovers.",
    "It has a {camera} camera and a powerful {battery} battery with fast charging.",
]
_PRICES = ["It costs {price}.", "It is priced at {price}, making it excellent value.", "It sells for just {price}."]
_NFC = {"yes": ["It supports NFC.", "It has NFC for contactless payments."], "no": ["It does not support NFC."]}
HABITS = ["It comes with a two-year warranty.", "It is water resistant.", "Order yours today!"]


def phones(count: int, seed: int) -> list[dict[str, str]]:
    """Rows of a table. No description gives the `supplier code`."""
    chance = random.Random(seed)
    return [_phone(chance) for _ in range(count)]


def _phone(chance: random.Random) -> dict[str, str]:
    pick = chance.choice
    row = {
        "name": f"{pick(_BRANDS)} {pick(_SERIES)} {chance.randrange(2, 90)}",
        "colour": pick(_COLOURS),
        "screen": f"{chance.randrange(54, 70) / 10} inch",
        "storage": f"{pick([32, 64, 128, 256, 512])} GB",
        "battery": f"{chance.randrange(3000, 6000, 50)} mAh",
        "camera": f"{pick([8, 12, 13, 48, 50, 108])} MP",
        "NFC": pick(["yes", "no"]),
        "price": f"${chance.randrange(129, 1200, 10)}",
        "supplier code": f"K-{chance.randrange(1000, 9999)}",
    }
    rest = [pick(_INSIDES), *[pick(_NFC[row["NFC"]])] * (chance.random() < 0.8), pick(_PRICES)]
    sentences = [pick(_OPENINGS), *rest, *(habit for habit in HABITS if chance.random() < 0.5)]
    return row | {"description": " ".join(sentences).format(praise=pick(_PRAISE), **row)}
