#!/bin/sh
# Double-click this to start whosup. It works on Linux too. Any arguments go to "whosup serve".
cd "$(dirname "$0")" || exit

for name in python3 python3.14 python3.13 python3.12 python3.11; do
    python=$(command -v "$name") || continue
    # Apple's own is too old, and running it may only offer to install the developer tools.
    [ "$python" = /usr/bin/python3 ] && [ "$(uname)" = Darwin ] && continue
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec "$python" run.py serve --open "$@"
    fi
done
if command -v uv >/dev/null; then
    exec uv run --no-project --python 3.13 python run.py serve --open "$@"
fi
echo "whosup needs Python 3.11 or later: install it from https://www.python.org/downloads/ and double-click this file again."
exit 1
