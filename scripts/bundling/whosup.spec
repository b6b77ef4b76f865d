# What PyInstaller puts in a bundle. scripts/bundle.py runs this, and gives it the folder's name.
import sys
from importlib.util import find_spec

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

LAB = {"numpy": "numpy", "llvmlite": "llvmlite", "numba": "numba", "vl_convert": "vl-convert-python"}
packages = ["whosup", *(package for module, package in LAB.items() if find_spec(module))]

found = Analysis(
    ["start.py"],
    # Both load modules by name.
    hiddenimports=collect_submodules("whosup") + collect_submodules("uvicorn"),
    datas=[
        *collect_data_files("whosup"),
        *collect_data_files("whosup_examples"),
        # The version, and the licence of every library.
        *(files for package in packages for files in copy_metadata(package, recursive=True)),
    ],
    # Numba keeps what it has compiled only for code that is in a file.
    module_collection_mode={"whosup.lab.duel": "py"},
    # Libraries import these if they are there, and whosup never comes to need them.
    excludes=["pip", "setuptools", "tkinter"],
)
program = EXE(PYZ(found.pure), found.scripts, name="whosup", exclude_binaries=True, upx=False)
# A folder, since a single file would unpack itself at every start.
COLLECT(program, found.binaries, found.datas, name=sys.argv[1], upx=False)
