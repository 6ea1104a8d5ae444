"""Loads the front that has the names of the wheels' OpenBLAS."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "lib"
WHEEL_FRONT = "libliftblas-wheels.so.1"


def fronts() -> list[str]:
    """Debian's and conda's NumPy call libblas.so.3. A wheel has its own, and there may be no other on the machine."""
    spec = importlib.util.find_spec("numpy")
    is_wheel = spec is None or spec.origin is None or (Path(spec.origin).parents[1] / "numpy.libs").is_dir()
    return [WHEEL_FRONT] if is_wheel else [WHEEL_FRONT, "libblas.so.3"]


def _load() -> tuple[ctypes.CDLL, bool]:
    try:
        return ctypes.CDLL(WHEEL_FRONT, os.RTLD_NOLOAD), True
    except OSError:
        # Modules that are loaded later bind to a global library before their own.
        loaded = [ctypes.CDLL(str(FOLDER / front), os.RTLD_GLOBAL) for front in fronts()]
        return loaded[0], "numpy" not in sys.modules


library, reaches_numpy = _load()
library.liftblas_version.restype = ctypes.c_char_p
library.liftblas_status_reason.restype = ctypes.c_char_p
