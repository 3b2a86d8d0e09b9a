#!/usr/bin/env bash
# Runs the plugins' command-line tests on conda-forge's fairseq 0.12.3. Needs micromamba.
# The environment is made at the given path and kept, or else in a temporary folder.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=${1:-$work/environment}

[[ -x $prefix/bin/fairseq-train ]] ||
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge python=3.10 fairseq=0.12.3 'pytorch=*=cpu*' pip
pip=("$prefix/bin/python" -m pip --quiet)
# This fairseq is built for Python 3.10, where DSG runs but its `pretrained` extra does not install.
"${pip[@]}" install --no-deps --ignore-requires-python --editable .
# All that DSG requires but its own pin of fairseq.
"$prefix/bin/python" -I -c 'import importlib.metadata as m; print(*m.requires("dsg"), sep="\n")' |
    grep -v -e '^fairseq' -e 'extra ==' >"$work/requirements.txt"
"${pip[@]}" install --requirement "$work/requirements.txt" pytest hypothesis
"$prefix/bin/python" -m pytest -q tests/fairseq_plugins/test_stock_commands.py
