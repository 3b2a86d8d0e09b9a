"""Installs spaCy's small English model: `python -m wita_builder.spacy_model`.

It comes from conda-forge, which mirrors and firewalls let through more often than spaCy's releases on GitHub.
"""

import asyncio
import importlib
import importlib.util
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from dsg.errors import DSGError

MODEL = "en_core_web_sm"
_PACKAGE = f"noarch/spacy-model-{MODEL}-3.8.0-pyhd8ed1ab_0.conda"
_SHA256 = bytes.fromhex("27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121")
_TIMEOUT_SECONDS = 300


def is_installed() -> bool:
    """Whether the model can be imported in this environment."""
    importlib.invalidate_caches()
    return importlib.util.find_spec(MODEL) is not None


def _unpack_into(site_packages: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    url = Channel("conda-forge").base_url + _PACKAGE
    with tempfile.TemporaryDirectory(dir=site_packages) as folder:
        asyncio.run(download_and_extract(Client(timeout=_TIMEOUT_SECONDS), url, Path(folder), _SHA256))
        # The importable folder moves last, so an interrupted install does not pass for a finished one.
        for part in sorted(Path(folder, "site-packages").iterdir(), reverse=True):
            shutil.rmtree(site_packages / part.name, ignore_errors=True)
            part.rename(site_packages / part.name)


def install() -> str:
    """Make the model importable in this environment, and say what was done."""
    if is_installed():
        return f"The spaCy model {MODEL} is already installed."
    print(f"Downloading the spaCy model {MODEL} (12 MB).", file=sys.stderr)
    try:
        _unpack_into(Path(sysconfig.get_path("purelib")))
    except Exception as error:  # rattler's errors share no base class
        raise DSGError(
            f"{MODEL} could not be installed from conda-forge ({error}). Run `python -m spacy download {MODEL}`, "
            "or copy the model's folder to this machine and give it to `wita build --spacy-model`."
        ) from error
    return f"Installed the spaCy model {MODEL}."


if __name__ == "__main__":
    try:
        print(install())
    except DSGError as failure:
        print(f"error: {failure}", file=sys.stderr)
        raise SystemExit(2) from None
