"""The eigenvalue, SVD and least-squares drivers on hard matrices."""

import sys

import pytest
from conftest import ON_REAL_GPU, SOURCE, TOOL, routes, run, run_python, simulated

SPECTRA = [TOOL, "run", sys.executable, SOURCE / "tests/clients/spectra.py"]
ORDER = 200 if ON_REAL_GPU else 24


def lifted(code, **variables):
    return run_python(code, LIFTBLAS_GPU="always", **variables)


@pytest.mark.parametrize("letter", "sdcz")
def test_they_are_as_accurate_as_lapack_and_verifying_raises_no_alarm(letter):
    done = run(*SPECTRA, ORDER, letter, LIFTBLAS_VERIFY="quick", LIFTBLAS_SIM_DELAY=-1, OPENBLAS_NUM_THREADS=1)
    assert "all right" in done.stdout and "warning" not in done.stderr


def test_every_routine_is_as_good_as_lapack_on_structured_matrices():
    orders, count = ((100, 160), 600) if ON_REAL_GPU else ((24, 90), 1200)
    generator = [sys.executable, SOURCE / "tests/clients/against_lapack.py", "--orders", *orders, "--count", count]
    done = run(TOOL, "run", *generator, "--jobs", 2, LIFTBLAS_VERIFY="quick", LIFTBLAS_SIM_DELAY=-1)
    assert "182 of 182 routines on the GPU, 0 faults" in done.stdout


def test_a_covariance_of_mostly_constant_variables_has_orthogonal_vectors():
    done = lifted("""x = random.random((300, 300)) * (random.random((300, 1)) < 0.1)
for dtype in "fd":
    v = la.eigh(np.cov(x).astype(dtype), driver="evd")[1]
    assert abs(v.T @ v - np.eye(300)).max() < 1000 * np.finfo(dtype).eps""")
    assert routes(done, "ssyevd") + routes(done, "dsyevd") == ["gpu always"] * 2


@simulated
@pytest.mark.parametrize("fault", range(4), ids=["skewed", "repeated", "shifted", "reversed"])
@pytest.mark.parametrize("count", [1, 1000])
def test_a_spoilt_result_is_redone_in_silence_and_the_gpu_stays(fault, count):
    code = """a = random.standard_normal((60, 60))
s, b = a + a.T, a @ a.T + 60 * np.eye(60)
def outputs(call): return [abs(np.sort(abs(part), axis=None)) for part in call()]
call = lambda: {}
ours = outputs(call)
a @ a
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
assert all(np.allclose(*pair, rtol=0, atol=1e-10) for pair in zip(ours, outputs(call)))"""
    calls = {
        "dsyevr": "la.eigh(s)",
        "dsyevd": "[np.linalg.eigvalsh(s)]",
        "dsygvd": "la.eigh(s, b)",
        "dgeev": "[la.eigvals(a)]",
        "dgesdd": "la.svd(a)",
        "dgelsd": "la.lstsq(a, s)[::3]",
    }
    for routine, call in calls.items():
        done = lifted(code.format(call), LIFTBLAS_SIM_SPECTRAL_FAULT=fault, LIFTBLAS_SIM_SPECTRAL_FAULT_COUNT=count)
        line = next(line for line in done.stderr.splitlines() if f" {routine} " in line)
        is_redone_on_card = count == 1 and routine != "dgeev"
        outcome = "redone=inaccurate" if is_redone_on_card else "route=cpu reason=inaccurate"
        # Sorting mends values that are merely out of order.
        assert outcome in line or fault == 3
        assert routes(done, "dgemm")[-1] == "gpu always"


def test_a_string_held_by_a_penalty_keeps_its_lowest_mode():
    done = lifted("""n = 300
a = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
a[0, 0] = a[-1, -1] = 1e12
for least in la.eigh(a)[0][0], la.svd(a)[1][-1]:
    assert abs(least / (4 * np.sin(np.pi / (2 * n - 2)) ** 2) - 1) < 1e-8""")
    assert routes(done, "dsyevr") + routes(done, "dgesdd") == ["gpu always"] * 2


def test_features_in_unlike_units_keep_their_small_values_also_in_a_pencil():
    done = lifted("""n = 200
units, correlations = np.logspace(0, 8, n), 0.3 * la.toeplitz(0.99 ** np.arange(n)) + 0.7 * np.eye(n)
graded = units[:, None] * correlations * units
problems = {"ev": [graded], "gv": [correlations, np.diag(units**-2)]}
least = lambda: [la.eigh(*matrices, lower=False, driver=driver)[0][0] for driver, matrices in problems.items()]
ours = least()
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
assert np.allclose(ours, least(), rtol=1e-9, atol=0)""")
    assert {routes(done, "dsyev")[0], routes(done, "dsygv")[0]} <= {"gpu always", "cpu graded"}


def test_a_tiny_abstol_gives_each_value_to_its_own_precision():
    lifted("""n = 200
units = 10 ** (-10 * (n - 1 - abs(2 * np.arange(n) - n + 1)) / (n - 1))
a = units[:, None] * (np.eye(n) + 0.3 * (np.eye(n, k=1) + np.eye(n, k=-1))) * units
least = lambda: la.lapack.dsyevx(a, compute_v=0, range="I", il=1, iu=1, abstol=2 * np.finfo(float).tiny)[0][0]
ours = least()
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
assert ours > 0 and abs(ours / least() - 1) < 1e-9""")


def test_a_singular_matrix_needs_no_slow_svd_and_a_graded_one_takes_it():
    done = lifted(
        """u, _, vt = np.linalg.svd(random.standard_normal((60, 60)))
for a in u * np.logspace(0, -30, 60) @ vt, u * np.logspace(0, -14, 60):
    print("next", file=sys.stderr, flush=True)
    np.linalg.svd(a)""",
        LIFTBLAS_TRACE="on",
    )
    _, singular, graded = done.stderr.split("next\n")
    assert "redone=singular" in singular and "dgesvd m=60" not in singular
    assert "redone=graded" in graded and "dgesvd m=60" in graded


def test_verifying_does_not_blame_the_card_for_a_fit_in_unlike_units():
    code = """units = 10 ** (-8 * random.random(100))
a = (random.random((400, 100)) - 0.5) * units
assert abs(la.lstsq(a, a @ (1 / units))[0] * units - 1).max() < 1e-9"""
    assert routes(lifted(code, LIFTBLAS_VERIFY="quick"), "dgelsd") == ["gpu always"]


def test_an_exactly_singular_matrix_gets_the_cpus_factors_and_info():
    done = lifted("""factor = lambda a: [*la.lapack.dpotrf(a, lower=1), *la.lapack.dgetrf(a)]
grams = []
for _ in range(30):
    x = random.integers(3, size=(300, 150))
    x[:, random.integers(75, 150)] = x[:, random.integers(75)]
    grams.append((x.T @ x).astype(float))
ours = [factor(a) for a in grams]
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
assert all(np.array_equal(*pair) for a, own in zip(grams, ours) for pair in zip(own, factor(a)))""")
    assert routes(done, "dpotrf")[:30] == routes(done, "dgetrf")[:30] == ["cpu singular"] * 30


def test_a_kernel_matrix_with_jitter_stays_on_the_card():
    done = lifted("""x = random.random(400)
a = np.exp(-((x[:, None] - x) ** 2) / 0.1) + 1e-10 * np.eye(400)
la.cholesky(a), la.lu_factor(a), la.eigh(a), la.svd(a)""")
    assert [routes(done, name) for name in ("dpotrf", "dgetrf", "dsyevr", "dgesdd")] == [["gpu always"]] * 4


def test_geevx_leaves_the_schur_form(tmp_path):
    run("cc", SOURCE / "tests/clients/schur_form.c", "-o", tmp_path / "schur", "-l:liblapack.so.3")
    run(TOOL, "run", tmp_path / "schur", LIFTBLAS_GPU="always")


def test_complex_expert_drivers_go_with_the_least_workspace(tmp_path):
    run("cc", "-std=gnu11", SOURCE / "tests/clients/least_workspace.c", "-o", tmp_path / "least", "-l:liblapack.so.3")
    done = run(TOOL, "run", tmp_path / "least", LIFTBLAS_GPU="always", LIFTBLAS_LOG="calls")
    assert routes(done, "zgeesx") + routes(done, "zgeevx") == ["gpu always"] * 2


def test_lapacks_own_use_of_gecons_workspace_is_served():
    code = """import numpy as np, scipy.linalg as la
a, b, c, d, e, f = np.random.default_rng(1).uniform(1, 2, (6, 5, 5))
print(la.lapack.dtgsyl(np.triu(a), -np.triu(b), c, np.triu(d), np.triu(e), f, ijob=2)[3])"""
    lifted = run(TOOL, "run", sys.executable, "-c", code, LIFTBLAS_GPU="always")
    assert float(lifted.stdout) == pytest.approx(float(run(sys.executable, "-c", code).stdout))


def test_a_perturbation_as_small_as_rounding_does_not_raise_the_rank():
    code = "import numpy as np; print([int(np.linalg.matrix_rank(np.ones((n, 3)))) for n in (2, 3, 4)])"
    done = run(TOOL, "run", sys.executable, "-c", code, LIFTBLAS_GPU="always", LIFTBLAS_LOG="calls")
    assert done.stdout == "[1, 1, 1]\n" and "route=gpu" in done.stderr and "route=cpu" not in done.stderr


def test_the_imaginary_parts_of_a_hermitian_diagonal_may_hold_anything():
    code = "import numpy as np; print(np.linalg.cholesky(np.diag([complex(4, np.inf)] * 3)).trace())"
    done = run(TOOL, "run", sys.executable, "-c", code, LIFTBLAS_GPU="always", LIFTBLAS_LOG="calls")
    assert done.stdout == "(6+0j)\n" and "zpotrf n=3 options=L route=gpu" in done.stderr


def test_data_that_are_not_centred_raise_no_alarm():
    code = """import numpy as np
random = np.random.default_rng(1)
x = random.random((50000, 60))
np.linalg.lstsq(x, x @ random.random(60) + random.standard_normal(50000))"""
    settings = {"LIFTBLAS_GPU": "always", "LIFTBLAS_VERIFY": "quick", "LIFTBLAS_LOG": "calls", "LIFTBLAS_SIM_DELAY": -1}
    assert run(TOOL, "run", sys.executable, "-c", code, **settings).stderr.count("k=1 route=gpu") == 1
