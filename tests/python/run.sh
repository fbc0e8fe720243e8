#!/usr/bin/env bash
# Tests the package over a build's own library. Takes the source and build folders, and that library.
set -euo pipefail
if [[ ! -x $2/venv/bin/python ]]; then
    echo "[  SKIPPED ] There is no $2/venv, which tools/dev test makes"
    exit 77
fi
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
cp -r "$1/python/clustess" "$site"
cp "$3" "$site/clustess/libclustess.so"
PYTHONPATH=$site "$2/venv/bin/python" -m pytest -p no:cacheprovider -q "$1/tests/python"
