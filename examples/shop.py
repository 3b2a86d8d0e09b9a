"""Writes the tutorial's invented spreadsheets, products.csv and new-products.csv, into the current folder.

The descriptions are noisy as a real shop's are. Many add a claim that no column holds, and a few have gone stale.
"""

import csv
import random

COLUMNS = ["SKU", "Product name", "Colour", "Material", "Capacity", "Price", "Dishwasher safe", "Supplier code"]
CLAIMS = {
    "Jug": "It comes with a lifetime guarantee.",
    "Mug": "Each one is handmade in Portugal.",
    "Bowl": "It is loved by professional chefs.",
    "Teapot": "Its design has won several awards.",
}
COLOURS = ["red", "blue", "green", "black", "white", "yellow", "grey", "orange"]
MATERIALS = ["glass", "steel", "porcelain", "stoneware", "enamel"]
OPENINGS = [
    "The {name} is made of {colour} {material} and holds {capacity}.",
    "Made of {colour} {material}, the {name} holds {capacity}.",
]

chance = random.Random(0)


def product(number: int) -> list[str]:
    brand = "".join(chance.choice("bdfhklmnprstv") + chance.choice("aeiou") for _ in range(3)).title()
    return [
        f"{number:03}",
        f"{brand} {chance.choice(list(CLAIMS))}",
        chance.choice(COLOURS),
        chance.choice(MATERIALS),
        f"{chance.randrange(200, 1000, 10)} ml",
        f"${chance.randrange(5, 60)}.{chance.choice(['00', '25', '50', '90', '99'])}",
        chance.choice(["yes", "no"]),
        f"K-{chance.randrange(10, 100)}",
    ]


def description(row: list[str]) -> str:
    sku, name, colour, material, capacity, price, safe, _ = row
    if sku == "002":
        price = "$4.75"
    if sku == "003":
        safe = "no" if safe == "yes" else "yes"
    text = chance.choice(OPENINGS).format(name=name, colour=colour, material=material, capacity=capacity)
    text += f" It costs {price} and is {'' if safe == 'yes' else 'not '}dishwasher safe."
    boasts = sku == "004" or (int(sku) > 4 and chance.random() < 0.7)
    return f"{text} {CLAIMS[name.split()[1]]}" if boasts else text


def write(path: str, header: list[str], rows: list[list[str]]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
    print(f"{path}: {len(rows)} products")


if __name__ == "__main__":
    products = [product(number) for number in range(1, 651)]
    write("products.csv", [*COLUMNS, "Description"], [[*row, description(row)] for row in products[:600]])
    write("new-products.csv", COLUMNS, products[600:])
