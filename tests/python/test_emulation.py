"""Emulated double precision, forced, since a data-centre card would not choose it."""

import json
import re
import sys

import pytest
from conftest import ON_REAL_GPU, SOURCE, TOOL, run

ON_THE_CARD = {"LIFTBLAS_GPU": "always", "LIFTBLAS_TRACE": "on", "LIFTBLAS_SIM_MATH_MODES": 7, "LIFTBLAS_SIM_DELAY": -1}
FORCED = ON_THE_CARD | {"LIFTBLAS_MATH": "emulated", "CUBLAS_EMULATION_STRATEGY": "eager"}
GAMING_CARD = {"LIFTBLAS_SIM_FP64_RATIO": 64, "LIFTBLAS_SIM_MATH_MODES": 7}


def run_forced(*arguments, **variables):
    done = run(TOOL, "run", sys.executable, *arguments, **FORCED | variables)
    if "is not supported by this card" in done.stderr:
        pytest.skip("this card or its cuBLAS cannot emulate")
    assert "warning" not in done.stderr
    return done


def test_hard_inputs_are_as_accurate_as_in_native_arithmetic():
    script = [SOURCE / "tests/clients/hard_products.py", 2048 if ON_REAL_GPU else 256]
    emulated, native = run_forced(*script), run_forced(*script, LIFTBLAS_MATH="strict")
    assert "math=emulated" in emulated.stderr and "math=emulated" not in native.stderr
    print(emulated.stdout, native.stdout)
    bounds = json.loads(native.stdout)
    for name, error in json.loads(emulated.stdout).items():
        # The native error is itself a matter of luck.
        assert error <= 2 * max(bounds[name], 1), name


def test_the_rest_of_level_3_is_mostly_in_emulated_products():
    order, least = (8192, 0.85) if ON_REAL_GPU else (1024, 0.7)
    code = f"""import numpy as np
from scipy.linalg import blas
a = np.asfortranarray(np.random.default_rng(1).uniform(1, 2, ({order}, {order})).T)
b = a.copy("F")
a.flat[:: {order} + 1] *= {order}
blas.dsyrk(1, a), blas.dsyr2k(1, a, b), blas.dsymm(1, a, b), blas.dtrmm(1, a, b), blas.dtrsm(1, a, b)"""
    traces = run_forced("-c", code, LIFTBLAS_VERIFY="quick").stderr.split("trace of ")[1:]
    assert [trace.split()[0] for trace in traces] == ["dsyrk", "dsyr2k", "dsymm", "dtrmm", "dtrsm"]
    for trace in traces:
        flops = {True: 0, False: 0}
        for kernel, m, n, k, mark in re.findall(r"step d(\w+) m=(\d+) n=(\d+) k=(\d+)( math=emulated)?", trace):
            flops[bool(mark)] += int(m) * int(n) * int(k) * (1 if kernel.startswith("tr") else 2)
            assert kernel == "gemm" or not mark
        share = flops[True] / sum(flops.values())
        print(trace.split()[0], share)
        assert share >= least, trace.split()[0]


def test_cublas_variables_cannot_take_bits_from_it():
    script = [SOURCE / "tests/clients/hard_products.py", 256]
    done = run(TOOL, "run", sys.executable, *script, **FORCED, CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT=20)
    assert max(json.loads(done.stdout).values()) < 50
