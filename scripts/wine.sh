#!/bin/bash
# Try whosup on Windows Python under Wine, from Debian. It needs apt, git and micromamba.
#
#   scripts/wine.sh FOLDER            set up FOLDER if need be, and play an evening and run some tests
#   scripts/wine.sh FOLDER COMMAND    run a Windows command there instead, such as: python run.py rules
#
# Both run in a copy of the checkout, so that Windows and Linux each keep their own .venv-run.
set -euo pipefail
mkdir -p "${1:?name a folder for Wine and its Python, which take about 3 GB}"
folder=$(cd "$1" && pwd)
shift
checkout=$(cd "$(dirname "$0")/.." && pwd)
# Many GMs have a space or an accent in the name of their home folder.
copy="$folder/Zoë's games/whosup"

export WINEPREFIX="$folder/prefix" WINEDEBUG=-all LANG=C.UTF-8
# No installers or crash dialogs. NumPy needs the C library that comes with Python, and not Wine's.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b'
WINEPATH=$(printf 'Z:%s/python;Z:%s/python/Library/bin' "$folder" "$folder" | tr / '\\')
export WINEPATH
unset PYTHONDONTWRITEBYTECODE PYTHONPATH

# Under Wine 8, Python cannot start if its output goes straight to a file.
windows() {
    wine "$@" </dev/null 2>&1 | cat
}

set_up() {
    if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-ld >/dev/null; then
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $sudo apt-get update -qq
        $sudo apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends \
            wine wine64 binutils-mingw-w64-x86-64
    fi
    cd "$folder"
    rm -rf python
    micromamba create --quiet --yes --prefix ./python --platform win-64 --channel conda-forge python=3.12
    # These are laid out for Linux, and lib would clash with Lib.
    rm -rf python/lib python/bin
    wine wineboot --init
    wine winecfg -v win10

    # A bundle takes its C library from the system.
    cp --remove-destination python/ucrtbase.dll prefix/drive_c/windows/system32/

    # Wine 8 lacks VariantToString, CopyFile2, and a library that packages written in Rust call.
    rm python/DLLs/_wmi.pyd
    sed -i 's/hasattr(_winapi, "CopyFile2")/False/' python/Lib/shutil.py
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >random.def
    x86_64-w64-mingw32-as /dev/null -o random.o
    x86_64-w64-mingw32-ld --shared -e 0 random.o random.def -o prefix/drive_c/windows/system32/bcryptprimitives.dll
    touch ready
}

[ -e "$folder/ready" ] || set_up

mkdir -p "$copy"
find "$copy" -mindepth 1 -maxdepth 1 ! -name '.venv*' ! -name dist ! -name build -exec rm -rf {} +
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --files-from=- --ignore-failed-read -c | tar -C "$copy" -x
cd "$copy"
if [ $# -gt 0 ]; then
    windows "$@"
    exit
fi

windows python scripts/try_out.py
python=.venv-run/Scripts/python.exe
windows $python -m pip install --quiet --constraint requirements.lock pytest hypothesis httpx
windows $python -m pytest tests/store tests/cli/test_cli.py tests/web/test_starting.py
