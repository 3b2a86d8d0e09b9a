#!/usr/bin/env bash
# For each Python given, installs the packages of `make setup` from the last commit, prints the size of the download and
# of the environment, and runs a short demo. It needs uv, whose cache spares each later Python most of the download.
# Usage: benchmarks/install.sh python3.11 python3.12 python3.13
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for python in "$@"; do
    git clone --quiet "$repository" "$work/clone"
    cd "$work/clone"
    uv venv --quiet --python "$python" .venv
    source .venv/bin/activate
    echo torch==2.13.0 | uv pip compile --quiet - pyproject.toml --extra dev -o pylock.toml >/dev/null
    python - <<'PYTHON'
import platform, tomllib

with open("pylock.toml", "rb") as lock:
    packages = tomllib.load(lock)["packages"]
megabytes = {each["name"]: each.get("wheels", [each.get("sdist")])[0]["size"] / 1e6 for each in packages}
torch = sum(size for name, size in megabytes.items() if name.startswith(("torch", "triton", "nvidia-", "cuda-")))
print(f"Python {platform.python_version()}: {sum(megabytes.values()):.0f} MB to download, {torch:.0f} MB of it for PyTorch")
PYTHON
    uv pip install --quiet --requirements pylock.toml
    uv pip install --quiet --no-deps --editable .
    python -m wita_builder.spacy_model
    du -s --block-size=MB .venv
    dsg demo --updates 10
    test -s dsg-demo/report.html
    deactivate
    cd "$work" && rm -rf clone
done
