#!/bin/sh
# Write constraints.txt from the versions that are installed in .venv. Run it after the tests pass.
set -eu
cd "$(dirname "$0")/.."
{
    echo "# The versions that the tests passed with. Renew them with scripts/pin.sh."
    .venv/bin/python -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools \
        --exclude py-spy
} >constraints.txt
