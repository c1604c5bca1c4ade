#!/bin/sh
# Installs, upgrades or uninstalls model-switcher. See ./install.sh --help.
set -eu
case $0 in */*) root=${0%/*} ;; *) root=. ;; esac
# shellcheck source=hooks/find_python.sh
. "$root/hooks/find_python.sh"
python=$(find_python)
exec "$python" -I "$root/bin/model-switcher" install "$@"
