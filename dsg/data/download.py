"""Fetches the papers' public data from pinned commits of their repositories."""

import hashlib
import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.parse import quote
from urllib.request import urlopen

from dsg.errors import DSGError
from dsg.files import StrPath, atomic_path

logger = logging.getLogger(__name__)

_TIMEOUT_S = 60
_MAX_FILE = 256 * 2**20


@dataclass(frozen=True)
class Origin:
    """A folder at one commit of a GitHub repository. The commit's tree gives each file's git blob hash."""

    repository: str
    commit: str
    folder: str
    suffixes: tuple[str, ...]
    credit: str
    #: Hashes that the tree itself must agree with.
    pinned: Mapping[str, str] = field(default_factory=dict)
    api: str = "https://api.github.com"
    raw: str = "https://raw.githubusercontent.com"


ORIGINS = {
    "wita": Origin(
        "fuzihaofzh/distant_supervision_nlg",
        "d594f8b3973d458a4f9bdaed3d0e6a1f5aa3540b",
        "data/wita50k",
        (".src", ".tgt"),
        "WITA is by Fu et al. (2020), and states no licence.",
        pinned={
            "train.src": "8a74d83bd6fc94d0899019af83efae877bf720b6",
            "train.tgt": "1cf2c47dc8ecd34f3420fb79b901c639f288c319",
        },
    ),
    "webnlg": Origin(
        "fuzihaofzh/webnlg-dataset",
        "1c777e22cc3f3f8c50ecd791c72756a53663cea8",
        "webnlg_challenge_2017",
        (".xml",),
        "WebNLG is by Gardent et al. (2017), under CC BY-NC-SA 4.0: no commercial use.",
    ),
}


def download(name: str, folder: StrPath, *, overwrite: bool = False) -> list[Path]:
    """Fetch a data set into `folder` and return its files. Those that are already there and right are kept."""
    if name not in ORIGINS:
        raise DSGError(f"There is no data set {name!r}. Choose from: {', '.join(ORIGINS)}.")
    origin = ORIGINS[name]
    hashes = _list_files(origin)
    paths = {file: Path(folder, file) for file in hashes}
    needed = [
        file for file, path in paths.items() if not path.is_file() or _blob_hash(path.read_bytes()) != hashes[file]
    ]
    if not overwrite and (changed := [paths[file] for file in needed if paths[file].exists()]):
        raise DSGError(f"{changed[0]} exists and differs from the original. Choose another folder, or add --overwrite.")
    for number, file in enumerate(needed, 1):
        logger.info("Fetching %s (%d of %d)", file, number, len(needed))
        url = f"{origin.raw}/{origin.repository}/{origin.commit}/{origin.folder}/{quote(file)}"
        content = _fetch(url)
        if (found := _blob_hash(content)) != hashes[file]:
            raise DSGError(f"{url} has the checksum {found}, not {hashes[file]}, and was not kept. Try again.")
        with atomic_path(paths[file]) as temporary:
            temporary.write_bytes(content)
    logger.info("%s", origin.credit)
    return list(paths.values())


def _list_files(origin: Origin) -> dict[str, str]:
    """The blob hash of each file, by its path within the origin's folder."""
    url = f"{origin.api}/repos/{origin.repository}/git/trees/{origin.commit}?recursive=1"
    try:
        listing = json.loads(_fetch(url))
        blobs = {PurePosixPath(entry["path"]): entry["sha"] for entry in listing["tree"] if entry["type"] == "blob"}
    except (ValueError, KeyError, TypeError) as error:
        raise DSGError(f"{url} did not answer with a list of files. Check your proxy, or try again later.") from error
    hashes = {
        str(path.relative_to(origin.folder)): blob
        for path, blob in sorted(blobs.items())
        if path.is_relative_to(origin.folder) and path.suffix in origin.suffixes and ".." not in path.parts
    }
    if not hashes or listing.get("truncated") or not origin.pinned.items() <= hashes.items():
        raise DSGError(f"{url} does not list the files and checksums that are pinned for {origin.folder}.")
    return hashes


def _fetch(url: str) -> bytes:
    try:
        with urlopen(url, timeout=_TIMEOUT_S) as response:
            return response.read(_MAX_FILE)
    except (OSError, HTTPException) as error:
        raise DSGError(
            f"Could not fetch {url} ({error}). Check the connection and run the command again; it keeps what it has."
        ) from error


def _blob_hash(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
