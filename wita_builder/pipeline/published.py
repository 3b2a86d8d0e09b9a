"""What Wikimedia publishes beside its dumps: lists of checksums, marks, reports, and dumps that hold no articles."""

import os
import re
from pathlib import Path
from typing import NamedTuple

_SUM_LIST = re.compile(r"(?:.*-)?(md5|sha1|sha256)sums(?:\.txt)?", re.I)
_NO_DUMP = re.compile(
    r"_SUCCESS|robots\.txt|dump(?:status|runinfo|specialfiles)\.\w+|report\.json|index\.html.*|dcatap\.rdf"
    r"|(?:README|LICEN[CS]E)(?:\.\w+)?|.*\.(?:html?|md|log|torrent|crc|md5|sha1|sha256)|.*-rss\.xml"
    r"|.*(?:multistream-index\d*\.txt|-all-titles|-siteinfo-namespaces|-stub-(?:articles|meta)|-pages-logging).*"
    r"|.*-abstract\d*\.xml.*|.*\.(?:sql|nt|ttl)(?:\.gz|\.bz2)?"
)
_LINE = re.compile(r"^([0-9a-fA-F]{32,64}) [ *]?(.+?)\s*$", re.M)
_MAX_LIST_BYTES = 16 << 20


class Sum(NamedTuple):
    """What the list `source` says that a file's digest is."""

    algorithm: str
    digest: str
    source: Path


def is_companion(path: Path) -> bool:
    """Whether a name is one of those that come with a dump, and are none that `wita` reads."""
    return bool(_SUM_LIST.fullmatch(path.name) or _NO_DUMP.fullmatch(path.name))


def published_sums(folder: Path) -> dict[Path, Sum]:
    """The strongest sum that the lists in a folder give for each file, whether that is there or not."""
    names = os.listdir(folder) if os.access(folder, os.R_OK) else []
    lists = [(match[1].lower(), folder / name) for name in names if (match := _SUM_LIST.fullmatch(name))]
    sums = {}
    for algorithm, source in sorted(lists):  # md5, sha1, sha256
        with source.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            for digest, name in _LINE.findall(file.read(_MAX_LIST_BYTES)):
                sums[folder / name] = Sum(algorithm, digest.lower(), source)
                if "-latest-" in source.name:  # it lists the files under their dates
                    sums[folder / re.sub(r"-\d{8}-", "-latest-", name)] = sums[folder / name]
    return sums
