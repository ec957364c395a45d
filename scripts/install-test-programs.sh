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

# Debian packages TimescaleDB from release 13 on. On an older system, root gets it in a small Debian 13.
in_debian_13() {
    root=$($PYTHON -c 'from tests.programs import TIMESCALE_ROOT; print(TIMESCALE_ROOT)')
    [ "$(id -u)" = 0 ] && from_apt debootstrap && echo "Setting up TimescaleDB in $root." &&
        debootstrap --variant=minbase trixie "$root" >/dev/null &&
        printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d" && chmod +x "$root/usr/sbin/policy-rc.d" &&
        mkdir -p "$root/dev/shm" && chmod 1777 "$root/dev/shm" &&
        LC_ALL=C DEBIAN_FRONTEND=noninteractive chroot "$root" \
            apt-get install -y -qq --no-install-recommends postgresql-17-timescaledb >/dev/null 2>&1
}

has postgresql || from_apt postgresql || from_brew postgresql@17
has timescaledb || from_apt postgresql-17-timescaledb 2>/dev/null || in_debian_13
has mosquitto || from_apt mosquitto openssl || from_brew mosquitto
has chromium || from_apt chromium fonts-dejavu-core || $PYTHON -m playwright install chromium
exit 0
