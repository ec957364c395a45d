#!/bin/sh
# Install the programs that the tests use, if they are missing and that needs no password.
# A failure here is not fatal: the tests say what they left out, and fail for it if CI=true.
cd "$(dirname "$0")/.." || exit 1
PYTHON=.venv/bin/python

has() { $PYTHON -m tests.programs "$1"; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }

from_apt() {
    command -v apt-get >/dev/null && as_root apt-get update -qq &&
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

from_brew() { command -v brew >/dev/null && brew install "$@"; }

has postgresql || from_apt postgresql || from_brew postgresql@17
has chromium || from_apt chromium fonts-dejavu-core || $PYTHON -m playwright install chromium
exit 0
