"""NumPy's transposing copies, which liftblas shares among threads."""

import os
import sys

import pytest
from conftest import SOURCE, TOOL, run

# A scatter and a gather of each column in turn, through the dcopy that SciPy's modules have been bound to.
START = """import ctypes, os, time, numpy as np, scipy.linalg.cython_blas as blas
def routine(letter):
    capsule = ctypes.py_object(blas.__pyx_capi__[letter + "copy"])
    ctypes.pythonapi.PyCapsule_GetName.restype = ctypes.c_char_p
    ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p
    address = ctypes.pythonapi.PyCapsule_GetPointer(capsule, ctypes.pythonapi.PyCapsule_GetName(capsule))
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 5)(address)
def transposes(letter="d", rows=20011, cols=150):
    dtype = {"s": "f4", "d": "f8", "c": "c8", "z": "c16"}[letter]
    a = np.arange(rows * (cols + 2)).astype(dtype).reshape(rows, -1)
    b, back, copy = np.zeros((cols, rows + 1), dtype), np.zeros_like(a), routine(letter)
    n, one, far = (ctypes.byref(ctypes.c_int(value)) for value in (rows, 1, cols + 2))
    source, packed, target = (array.ctypes.data for array in (a, b, back))
    for col in range(cols): copy(n, source + col * a.itemsize, far, packed + col * b.strides[0], one)
    for col in range(cols): copy(n, packed + col * b.strides[0], one, target + col * a.itemsize, far)
    assert (b[:, :rows] == a[:, :cols].T).all() and (back[:, :cols] == a[:, :cols]).all()
    assert not b[:, rows].any() and not back[:, cols:].any()
def created(): return ctypes.c_int.in_dll(ctypes.CDLL(None), "threads_created").value
"""
COUNTER = """#define _GNU_SOURCE
#include <dlfcn.h>
_Atomic int threads_created;
int pthread_create(void* a, void* b, void* c, void* d) {
  ++threads_created;
  return ((int (*)(void*, void*, void*, void*))dlsym(RTLD_NEXT, "pthread_create"))(a, b, c, d);
}"""


@pytest.fixture
def python(tmp_path):
    (tmp_path / "counter.c").write_text(COUNTER)
    run("cc", "-shared", "-fPIC", "-w", "counter.c", "-o", "counter.so")
    return lambda code, **variables: run(
        TOOL, "run", sys.executable, "-c", START + code, LD_PRELOAD=tmp_path / "counter.so", **variables
    ).stdout.split()


def test_each_type_is_copied_exactly_from_several_threads_and_after_a_fork(python):
    code = """from concurrent.futures import ThreadPoolExecutor
for letter in "sdcz": transposes(letter)
list(ThreadPoolExecutor(2).map(transposes, "dddd"))
if os.fork() == 0: transposes(); os._exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert python(code) == ["7"]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_helpers_come_within_the_thread_limit_and_leave_again(python):
    code = """transposes(rows=2000, cols=40)
before = created()
for _ in range(5): transposes()
names = lambda: [open(f"/proc/self/task/{task}/comm").read() for task in os.listdir("/proc/self/task")]
time.sleep(0.5)
print(created() > before, any("liftblas" in name for name in names()))"""
    assert python(code, OPENBLAS_NUM_THREADS=2) == ["True", "False"]
    assert python(code, OPENBLAS_NUM_THREADS=1) == ["False", "False"]
    assert python(code, OPENBLAS_NUM_THREADS=2, LIFTBLAS_GPU="off") == ["False", "False"]


def test_signals_reach_the_caller_whose_handler_may_jump_out_of_a_shared_copy():
    run("cc", "-O1", SOURCE / "tests/clients/interrupted_copies.c", "-o", "copies", "-l:libblas.so.3", "-pthread")
    run(TOOL, "run", "./copies", OPENBLAS_NUM_THREADS=2)
