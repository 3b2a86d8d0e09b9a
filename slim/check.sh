#!/usr/bin/env bash
# Installs the slim DSG into a fresh environment, with no compiler, measures it, and runs slim/test_install.py there.
# Usage: slim/check.sh [what to give to pip install; by default this folder]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH

"${PYTHON:-python3}" -m venv "$work/slim"
CC=false CXX=false "$work/slim/bin/python" -m pip install --quiet --only-binary :all: "${1:-$here}"
megabytes=$(($(du -sk "$work/slim" | cut -f1) * 1024 / 1000000))
echo "The slim environment takes $megabytes MB on disk."
((megabytes < 400)) || { echo "Its limit is 400 MB. See FULL_ONLY in dsg/installs.py." >&2 && exit 1; }

"$work/slim/bin/python" -m pip install --quiet pytest
"$work/slim/bin/pytest" -q -p no:cacheprovider -c "$here/pyproject.toml" "$here/test_install.py"
