"""The tupelo command, and tupelo as a JAX platform: set JAX_PLATFORMS=tupelo."""

import os
import sys
from pathlib import Path

PLATFORM = "tupelo"
DIRECTORY = Path(__file__).parent
PLUGIN_PATH = DIRECTORY / "libtupelo_pjrt.so"


def select_lapack() -> None:
    """Use the OpenBLAS in SciPy's wheel, as JAX does, unless TUPELO_LAPACK names a library."""
    for directory in sys.path:
        for library in Path(directory, "scipy.libs").glob("libscipy_openblas-*.so"):
            os.environ.setdefault("TUPELO_LAPACK", str(library))


def run_command() -> None:
    select_lapack()
    os.execv(DIRECTORY / "tupelo", ["tupelo", *sys.argv[1:]])
