"""Takes the picture of a report that the docs show.

    make demo && python scripts/report_screenshot.py dsg-demo/report.html [-o docs/report.png]

Needs playwright and Pillow, and chromium on the PATH.
"""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright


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
    parser.add_argument("page", type=Path, help="a report on data that may be published")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parents[1] / "docs" / "report.png")
    args = parser.parse_args()
    photograph(args.page, args.output)


if __name__ == "__main__":
    main()
