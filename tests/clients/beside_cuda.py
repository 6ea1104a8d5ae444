"""Uses liftblas and another user of CUDA in one process: torch, cupy or the driver, first or second."""

import ctypes
import os
import sys

import numpy as np

blas = ctypes.CDLL(os.environ["LIB"] + "/libblas.so.3")
cuda = ctypes.CDLL("libcuda.so.1")
a = np.random.default_rng(1).integers(9, size=(300, 300)).astype(np.float64)
expected = np.einsum("ik,kj->ij", a, a)


def current_context():
    context = ctypes.c_void_p()
    cuda.cuCtxGetCurrent(ctypes.byref(context))
    return context.value


def use_liftblas():
    c = np.empty_like(a)
    before = current_context()
    one, zero = ctypes.c_double(1), ctypes.c_double(0)
    blas.cblas_dgemm(101, 111, 111, 300, 300, 300, one, a.ctypes, 300, a.ctypes, 300, zero, c.ctypes, 300)
    assert (c == expected).all()
    assert current_context() == before


def use_torch():
    import torch

    x = torch.from_numpy(a).cuda()
    use_liftblas()
    assert ((x @ x).cpu().numpy() == expected).all()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        doubled = x + x
        use_liftblas()
    graph.replay()
    assert (doubled.cpu().numpy() == 2 * a).all()


def use_cupy():
    import cupy

    x = cupy.asarray(a)
    use_liftblas()
    assert ((x @ x).get() == expected).all()


def use_driver():
    context = ctypes.c_void_p()
    assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert cuda.cuCtxSetCurrent(context) == 0
    use_liftblas()
    assert cuda.cuDevicePrimaryCtxReset_v2(0) == 0


if sys.argv[2] == "second":
    use_liftblas()
for _ in range(2):
    globals()["use_" + sys.argv[1]]()
    use_liftblas()
