"""What is written beside the splits: how they were made, and whom their content must be credited to."""

import importlib.metadata
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dsg import __version__
from dsg.files import atomic_text
from wita_builder.pipeline.counts import reasons
from wita_builder.wikipedia.site import Site

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST, ATTRIBUTION = "manifest.json", "ATTRIBUTION.txt"

_UNDATED = (
    "The knowledge base is of version 1, without ranks or times, so it cannot tell former facts from present ones. "
    "Run `wita index` again to get those."
)
_ATTRIBUTION = """\
The texts of this corpus are adapted from Wikipedia ({wiki}): they are the openings of its articles, without markup,
footnotes and pronunciations. They were written by Wikipedia's contributors and are licensed under the Creative Commons
Attribution-ShareAlike 4.0 licence (CC BY-SA, https://creativecommons.org/licenses/by-sa/4.0/). Keep this notice with
the corpus, and share adaptations under the same licence.

Each record names its source by title, page_id and revision_id:
  the text     {url}/w/index.php?oldid=REVISION_ID
  its authors  {url}/w/index.php?curid=PAGE_ID&action=history

The triples come from Wikidata (https://www.wikidata.org), under CC0 1.0
(https://creativecommons.org/publicdomain/zero/1.0/).
"""


def versions(*packages: str) -> dict[str, str]:
    """The versions of DSG and of the packages that shape a corpus."""
    return {"dsg": __version__} | {package: importlib.metadata.version(package) for package in packages}


def write_manifest(folder: Path, site: Site, entries: Mapping[str, Any]) -> dict[str, Any]:
    """Write the attribution, then the manifest, whose presence marks a finished build."""
    url = site.url or f"https://{site.language}.wikipedia.org"
    with atomic_text(folder / ATTRIBUTION) as file:
        file.write(_ATTRIBUTION.format(wiki=site.name or url, url=url))
    licence = {"texts": "CC BY-SA 4.0", "triples": "CC0 1.0", "attribution": ATTRIBUTION}
    manifest = {"format_version": FORMAT_VERSION, **entries, "licence": licence}
    manifest["tells_former_facts"] = entries["kb"]["format_version"] > 1
    if not manifest["tells_former_facts"]:
        manifest["warning"] = _UNDATED
        logger.warning("warning: %s", _UNDATED)
    text = json.dumps(manifest, indent=2, ensure_ascii=False)
    with atomic_text(folder / MANIFEST) as file:
        file.write(text + "\n")
    return json.loads(text)


def why_empty(counts: Mapping[str, int], kb_info: Mapping[str, Any]) -> str:
    """The first stage that passed nothing on, and the likely remedy."""
    if not counts.get("leads"):
        stage, remedy = "reading pages", "Give a dump that holds articles."
    elif not counts.get("anchored_pages"):
        stage = "joining articles to items"
        remedy = f"The knowledge base knows the titles of {kb_info['wiki']}; check `wita index --language` and --wiki."
    elif not counts.get("aligned_pages"):
        stage = "finding triples"
        remedy = (
            f"Triples left out: {reasons(counts, 'triples')}. "
            "The knowledge base must also hold the properties and the items that claims point at."
        )
    else:
        stage, remedy = "selecting pairs", "Lower --min-recall, or relax the other limits."
    return f"No pairs: nothing was left after {stage}. Pages left out: {reasons(counts, 'pages')}. {remedy}"
