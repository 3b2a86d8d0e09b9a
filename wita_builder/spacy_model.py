"""Installs spaCy's small English model: `python -m wita_builder.spacy_model`."""

import asyncio
import importlib
import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from dsg.errors import DSGError

MODEL = "en_core_web_sm"
_CONDA_PACKAGE = f"spacy-model-{MODEL} ==3.8.0"
_CONDA_SHA256 = bytes.fromhex("27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121")


def is_installed() -> bool:
    """Whether the model can be imported in this environment."""
    importlib.invalidate_caches()
    return importlib.util.find_spec(MODEL) is not None


def _from_spacy() -> bool:
    import requests
    from spacy import about

    try:
        # spaCy's own request has no time limit, so it would hang behind a firewall that drops packets.
        requests.head(about.__compatibility__, timeout=5).raise_for_status()
    except requests.RequestException:
        return False
    return subprocess.run([sys.executable, "-m", "spacy", "download", MODEL], stdout=sys.stderr).returncode == 0


async def _from_conda_forge(site_packages: Path) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    [records] = await rattler.Gateway().query(["conda-forge"], ["noarch"], [_CONDA_PACKAGE], recursive=False)
    urls = {record.sha256: record.url for record in records}
    with tempfile.TemporaryDirectory(dir=site_packages) as folder:
        await download_and_extract(rattler.Client(), urls[_CONDA_SHA256], Path(folder), _CONDA_SHA256)
        # The importable folder moves last, so an interrupted install does not pass for a finished one.
        for part in sorted(Path(folder, "site-packages").iterdir(), reverse=True):
            shutil.rmtree(site_packages / part.name, ignore_errors=True)
            part.rename(site_packages / part.name)


def install() -> str:
    """Make the model importable in this environment, and say what was done."""
    if is_installed():
        return f"The spaCy model {MODEL} is already installed."
    print(f"Downloading the spaCy model {MODEL} (12 MB).", file=sys.stderr)
    if _from_spacy():
        return f"Installed the spaCy model {MODEL}."
    try:
        asyncio.run(_from_conda_forge(Path(sysconfig.get_path("purelib"))))
    except Exception as error:  # rattler's errors share no base class
        raise DSGError(
            f"{MODEL} could be installed neither from spaCy's releases nor from conda-forge ({error!r}). "
            "Copy the model's folder to this machine and give it to `wita build --spacy-model`."
        ) from error
    return f"Installed the spaCy model {MODEL} from conda-forge, as spaCy's own download was out of reach."


if __name__ == "__main__":
    try:
        print(install())
    except DSGError as failure:
        print(f"error: {failure}", file=sys.stderr)
        raise SystemExit(2) from None
