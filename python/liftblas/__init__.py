"""Runs NumPy's and SciPy's large matrix products, solves and factorisations on an NVIDIA GPU.

Import this before or after them, best before, or start Python as `python -m liftblas`. It adds to LD_PRELOAD, to reach
workers, sets OPENBLAS_THREAD_TIMEOUT unless you have, and starts the GPU's helper process in the background.
"""

import contextlib
import ctypes
import threading
from collections.abc import Iterator
from typing import NamedTuple

from ._library import library
from ._report import Report, report

__all__ = ["Counters", "Report", "Status", "counters", "gpu_off", "release_gpu_memory", "report", "start_gpu", "status"]
__version__: str = library.liftblas_version().decode()

_STATES = ("not started", "ready", "unavailable")
_MODE_OFF = 3


class Status(NamedTuple):
    gpu: str  # "not started", "ready" or "unavailable"
    reason: str  # the card, or why there is none
    active: bool  # always true: the order of imports does not matter


class Counters(NamedTuple):
    gpu_calls: int
    cpu_calls: int
    gpu_flops: float
    cpu_flops: float
    device_bytes: int


class _CCounters(ctypes.Structure):
    _fields_ = [(name, ctypes.c_double if "flops" in name else ctypes.c_uint64) for name in Counters._fields]


def status() -> Status:
    """Says how things stand, without starting the GPU."""
    return Status(_STATES[library.liftblas_status()], library.liftblas_status_reason().decode(), True)


def counters() -> Counters:
    """Counts the calls so far of the routines that can go to the GPU, but for tiny ones."""
    values = _CCounters()
    library.liftblas_get_counters(ctypes.byref(values), ctypes.c_size_t(ctypes.sizeof(values)))
    return Counters(*(getattr(values, name) for name in Counters._fields))


def start_gpu() -> Status:
    """Pays for starting the GPU now, so that no later call has to."""
    library.liftblas_start_gpu()
    return status()


def release_gpu_memory() -> None:
    """Leaves the card, until the next call needs it. That call may then have to start it again."""
    library.liftblas_release_gpu_memory()


def load_ipython_extension(shell: object) -> None:
    """For `%load_ext liftblas`. The import has done the switching on."""
    from ._notebook import register

    register(shell)


_off_lock = threading.Lock()
_modes_before_off: list[int] = []


@contextlib.contextmanager
def gpu_off() -> Iterator[None]:
    """Keeps the whole process on the CPU, until the last such block of any thread ends."""
    with _off_lock:
        _modes_before_off.append(library.liftblas_get_gpu_mode())
        library.liftblas_set_gpu_mode(_MODE_OFF)
    try:
        yield
    finally:
        with _off_lock:
            library.liftblas_set_gpu_mode(_modes_before_off.pop())
