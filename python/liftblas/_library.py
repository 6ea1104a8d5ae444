"""Loads the guest, which redirects the BLAS and LAPACK calls of all modules, and hands it on to child processes."""

from __future__ import annotations

import ctypes
import os
import re
import warnings
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "lib"
GUEST = "libliftblas-guest.so.1"


def _load() -> ctypes.CDLL:
    # Global, because that is where modules that are loaded later look for its hook.
    try:
        return ctypes.CDLL(GUEST, os.RTLD_GLOBAL | os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(str(FOLDER / GUEST), os.RTLD_GLOBAL)


def _set_list(variable: str, *entries: str) -> None:
    os.environ[variable] = ":".join(entry for entry in entries if entry)


def _preload_in_children() -> None:
    """A worker of joblib or multiprocessing imports only what its task names, so it would not import this."""
    preloads = os.getenv("LD_PRELOAD", "")
    if GUEST not in map(os.path.basename, re.split("[: ]", preloads)):
        if ":" in str(FOLDER):
            warnings.warn(f"liftblas cannot reach new processes, because of the colon in {FOLDER}", stacklevel=1)
            return
        # glibc's loader expands this to a library of the child's kind, and musl's ignores it.
        home = FOLDER / "guest/$PLATFORM" if (FOLDER / "guest/x86_64" / GUEST).exists() else FOLDER
        # LD_PRELOAD splits at blanks, and the library path does not.
        has_blank = " " in str(FOLDER)
        if has_blank:
            _set_list("LD_LIBRARY_PATH", str(home), os.getenv("LD_LIBRARY_PATH", ""))
        _set_list("LD_PRELOAD", preloads, GUEST if has_blank else str(home / GUEST))
    # AddressSanitizer refuses to start behind any preload, though the guest replaces nothing of its.
    options = os.getenv("ASAN_OPTIONS", "")
    if "verify_asan_link_order" not in options:
        _set_list("ASAN_OPTIONS", options, "verify_asan_link_order=0")


def _let_openblas_sleep_sooner() -> None:
    """As `liftblas run` does, since its idle threads spin on the cores that our copies need. It reads this at load."""
    os.environ["OPENBLAS_THREAD_TIMEOUT"] = os.getenv("OPENBLAS_THREAD_TIMEOUT") or "22"


def _start_server_ahead() -> None:
    family: bytes | None = library.liftblas_start_server_ahead()
    # For workers; os.environ does not see what C has set.
    if family is not None:
        os.environ["LIFTBLAS_FAMILY"] = family.decode()


library = _load()
library.liftblas_version.restype = ctypes.c_char_p
library.liftblas_keep_ledger.restype = ctypes.c_char_p
library.liftblas_ledger.restype = ctypes.c_void_p
library.liftblas_status_reason.restype = ctypes.c_char_p
library.liftblas_start_server_ahead.restype = ctypes.c_char_p
_start_server_ahead()
_preload_in_children()
_let_openblas_sleep_sooner()
