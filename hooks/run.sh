#!/bin/sh
# Starts one of the scripts beside this file for the marketplace plugin, which has no
# installer to record an interpreter. Exit status 2 would block the prompt, so it never gets out.
here=${0%/*}
profile=${CLAUDE_CONFIG_DIR:-${CLAUDE_DIR:-$HOME/.claude}}
cache=${MODEL_SWITCHER_HOME:-$profile/model-switcher}/cache

# A full install has its own copy of each hook in the settings. Claude Code runs the plugin's
# mod in place of that install's, so the mod has to be answered from the same home as the hooks.
home=
case $1 in
*_router.py) grep -qs "/$1.*# model-switcher" "$profile/settings.json" && exit 0 ;;
mod_bridge.py) { IFS= read -r home <"$profile/skills/model-switcher/home"; } 2>/dev/null ;;
esac
script=$here/$1
[ -n "$home" ] && [ -f "$home/$1" ] && script=$home/$1

python=
{ IFS= read -r python <"$cache/python"; } 2>/dev/null
if [ ! -f "$python" ] || [ ! -x "$python" ]; then
    # shellcheck source=hooks/find_python.sh
    . "$here/find_python.sh"
    python=$(find_python) || exit 1
    { mkdir -p "$cache" && printf '%s\n' "$python" >"$cache/python"; } 2>/dev/null
fi
"$python" -I -S "$script" || exit 1
