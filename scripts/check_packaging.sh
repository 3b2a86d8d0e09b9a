#!/usr/bin/env bash
# Installs the last commit as a wheel and from a git URL, each into a fresh environment with a current pip, and runs
# `dsg demo` outside the checkout. Then it checks the slim install from a git URL. Arguments go to the demo.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for way in wheel git; do
    "${PYTHON:-python3}" -m venv "$way"
    pip=("$way/bin/python" -m pip --quiet)
    "${pip[@]}" install --upgrade pip
    "${pip[@]}" install torch==2.13.0
    if [[ $way == wheel ]]; then
        "${pip[@]}" wheel --no-deps --wheel-dir dist "git+file://$repository"
        "${pip[@]}" install dist/dsg-*.whl
    else
        "${pip[@]}" install "git+file://$repository"
    fi
    "$way/bin/dsg" demo -o "$way-demo" "$@" 2>&1 | tee "$way.log"
    grep -q "Downloading the spaCy model" "$way.log"
    test -s "$way-demo/report.html"
    for package in dsg wita_builder fairseq_plugins; do test -e "$way"/lib/python*/site-packages/$package/py.typed; done
    "$way/bin/dsg" doctor
    rm -rf "$way"
done
"$repository/slim/check.sh" "git+file://$repository#subdirectory=slim"
echo "All three installations work."
