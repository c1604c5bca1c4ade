# shellcheck shell=sh
# Prints the path of a Python 3.10 or newer: the program itself, not a version manager's slow shim.
find_python() {
    for name in python3 python python3.14 python3.13 python3.12 python3.11 python3.10 py; do
        "$name" -I -S -c 'import sys; assert sys.version_info >= (3, 10); sys.stdout.write(sys.executable)' \
            </dev/null 2>/dev/null && return
    done
    echo "model-switcher: needs Python 3.10 or newer, and found none on the PATH" >&2
    return 1
}
