"""A small invented wiki in the real dump formats, whose sentences say more than its knowledge base holds."""

from pathlib import Path

from dsg.errors import DSGError
from dsg.files import StrPath
from wita_builder.invented.dumps import write_wikidata, write_wikipedia
from wita_builder.invented.world import UNBACKED_PHRASES, World

__all__ = ["UNBACKED_PHRASES", "write_invented_wiki"]

MAX_ARTICLES = 50_000


def write_invented_wiki(folder: StrPath, articles: int = 1200, seed: int = 0) -> tuple[Path, Path]:
    """Write `wikipedia.xml.bz2` and `wikidata.json.gz`, and return their paths. Equal arguments give equal bytes."""
    if not 1 <= articles <= MAX_ARTICLES:
        raise DSGError(f"The invented wiki has 1 to {MAX_ARTICLES:,} articles, not {articles}.")
    world = World(seed)
    for _ in range(articles):
        world.add_article()
    wikipedia, wikidata = Path(folder, "wikipedia.xml.bz2"), Path(folder, "wikidata.json.gz")
    write_wikipedia(wikipedia, world.pages)
    write_wikidata(wikidata, world.entities)
    return wikipedia, wikidata
