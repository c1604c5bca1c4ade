#!/bin/sh
# Starts one of the scripts beside this file for the marketplace plugin, which has no
# installer to record an interpreter. Exit status 2 would block the prompt, so it never gets out.
here=${0%/*}
profile=${CLAUDE_CONFIG_DIR:-${CLAUDE_DIR:-$HOME/.claude}}
cache=${MODEL_SWITCHER_HOME:-$profile/model-switcher}/cache

# A full install has its own copy of this hook in the settings.
[ "$1" != mod_bridge.py ] && grep -qs "/$1.*# model-switcher" "$profile/settings.json" && exit 0

python=
{ IFS= read -r python <"$cache/python"; } 2>/dev/null
if [ ! -f "$python" ] || [ ! -x "$python" ]; then
    # shellcheck source=hooks/find_python.sh
    . "$here/find_python.sh"
    python=$(find_python) || exit 1
    { mkdir -p "$cache" && printf '%s\n' "$python" >"$cache/python"; } 2>/dev/null
fi
"$python" -I -S "$here/$1" || exit 1
