#!/bin/sh
# Sets up Firefox and WebKit on Debian, and plays a short evening in each.
#
#     scripts/browsers.sh FOLDER [firefox] [webkit]
#
# FOLDER keeps the set-up for next time, and gets the screenshots.
set -eu
folder=$(realpath -m "${1:?name a folder for the set-up and the screenshots}")
shift
cd "$(dirname "$0")/.."
mkdir -p "$folder"

packages="firefox-esr webkit2gtk-driver xvfb xauth fonts-noto-core"
if ! dpkg --status $packages >/dev/null 2>&1; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
fi

# Debian has no package for Firefox's driver.
PATH=$PATH:$folder/gecko/bin
command -v geckodriver >/dev/null || micromamba create -q -y -p "$folder/gecko" -c conda-forge geckodriver

[ -d "$folder/venv" ] || python3 -m venv "$folder/venv"
"$folder/venv/bin/pip" install -q --constraint requirements.lock --editable '.[lab]' selenium

exec xvfb-run -a -s "-screen 0 4200x1000x24" "$folder/venv/bin/python" scripts/evening.py "$folder/screenshots" "$@"
