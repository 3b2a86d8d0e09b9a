"""Takes the picture of a report that the docs show.

    python scripts/report_screenshot.py [PAGE] [-o docs/report.png]

Without a page, it writes one on invented people and scripted outputs, which come from no model.
Needs playwright and Pillow, and chromium on the PATH.
"""

import argparse
import io
import random
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from dsg.analysis.report import write_report
from dsg.data import Example, Triple

GIVEN = ["Mira", "Tomas", "Ilse", "Oren", "Sana", "Piet", "Lucia", "Anders", "Noor", "Edda", "Casimir", "Runa"]
FAMILY = ["Vossberg", "Halvane", "Orrin", "Tessaly", "Brandvik", "Quillon", "Marlund", "Dovrey", "Ashkel", "Fenwright"]
TOWNS = ["Tolby", "Zanth", "Orravik", "Kesswell", "Drumlea", "Varnholm"]
JOBS = ["sculptor", "botanist", "cellist", "cartographer", "novelist", "geologist"]
PRIZES = ["Halden Medal", "Corvane Prize", "Silver Heron"]
ASIDES = [", best known for a long television career", " and former Olympic rower", " and Swedish politician"]
# How often each system invents, omits and repeats.
HABITS = {
    "plain": (0.5, 0.3, 0.2),
    "dsg@0": (0.3, 0.12, 0.06),
    "dsg@0.5": (0.1, 0.17, 0.03),
    "dsg@1": (0.03, 0.4, 0.01),
}


def person(number: int, draw: random.Random) -> Example:
    name = f"{GIVEN[number % len(GIVEN)]} {FAMILY[number // len(GIVEN)]}"
    facts = {
        "date of birth": str(draw.randrange(1920, 1990)),
        "place of birth": draw.choice(TOWNS),
        "occupation": draw.choice(JOBS),
        "award received": draw.choice(PRIZES),
    }
    triples = tuple(Triple(name, relation, value) for relation, value in facts.items())
    return Example(str(number + 1), triples, (describe(triples, (0.3, 0.05, 0), draw),))


def describe(triples: tuple[Triple, ...], habits: tuple[float, float, float], draw: random.Random) -> str:
    year, town, job, prize = (triple.tail for triple in triples)
    invents, omits, repeats = habits
    year = str(int(year) + 3) if draw.random() < invents / 4 else year
    aside = draw.choice(ASIDES) if draw.random() < invents else ""
    award = "" if draw.random() < omits else f" who received the {prize}"
    again = f" and the {prize}" if award and draw.random() < repeats else ""
    return f"{triples[0].head} (born {year} in {town}) is a {job}{award}{again}{aside}."


def write_illustration(path: Path) -> None:
    draw = random.Random(1)
    people = [person(number, draw) for number in range(len(GIVEN) * len(FAMILY))]
    systems = {name: [describe(one.triples, habits, draw) for one in people] for name, habits in HABITS.items()}
    write_report(path, people, systems, title="Invented people, scripted outputs", metrics=[], train=people)


def photograph(page_path: Path, picture: Path) -> None:
    """From the top of the page to the end of its first example."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1240, "height": 900})
        page.goto(page_path.resolve().as_uri())
        height = page.locator(".card").first.evaluate("card => Math.ceil(card.getBoundingClientRect().bottom) + 11")
        page.set_viewport_size({"width": 1240, "height": height})
        page.locator(".card").first.locator(".fact").first.hover()
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    shot.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE).save(picture, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, help="a report on data that may be published")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parents[1] / "docs" / "report.png")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        page = args.page or Path(folder, "report.html")
        if not args.page:
            write_illustration(page)
        photograph(page, args.output)


if __name__ == "__main__":
    main()
