#!/bin/sh
# Installs the programs that the tests drive, if they are missing.
set -eu
PATH=$PATH:/usr/sbin

missing=
command -v chromium >/dev/null || missing="$missing chromium"
command -v chromium-headless-shell >/dev/null || missing="$missing chromium-headless-shell"
command -v firefox-esr >/dev/null || missing="$missing firefox-esr"
command -v nginx >/dev/null || missing="$missing nginx-light"
command -v redis-server >/dev/null || missing="$missing redis-server"
command -v pg_ctl >/dev/null || ls /usr/lib/postgresql/*/bin/pg_ctl >/dev/null 2>&1 || missing="$missing postgresql"
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
	echo "There is no apt-get here. Install the equivalents of these Debian packages, on PATH:$missing" >&2
	exit 1
fi
sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
$sudo apt-get update
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
