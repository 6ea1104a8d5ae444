"""Signs, order and basis are the solver's choice, but the same call must get the same choice."""

import re

import pytest
from conftest import routes, run_python, simulated

# Large enough for the GPU with default settings, on any host.
MATRIX = "a = random.standard_normal((900, 900))\ns = a + a.T\n"
SMALL = "a = random.standard_normal((70, 50))\nsquare = a[:50]\ns = square + square.T\n"
RANK = {"OMPI_COMM_WORLD_SIZE": 2, "OMPI_COMM_WORLD_LOCAL_SIZE": 2, "OMPI_COMM_WORLD_LOCAL_RANK": 0}


def test_the_first_call_takes_the_route_of_later_ones_whatever_the_thread_limit():
    code = (
        MATRIX
        + """import hashlib
for _ in range(2): print(hashlib.sha1(np.linalg.eigh(s)[1].tobytes()).hexdigest())"""
    )
    runs = [run_python(code, OPENBLAS_NUM_THREADS=threads) for threads in (1, 2)]
    assert all(routes(done, "dsyevd") == ["gpu faster"] * 2 for done in runs)
    assert all(len(set(done.stdout.split())) == 1 for done in runs)


def test_a_forked_worker_gets_its_parents_signs():
    done = run_python(
        MATRIX
        + """v = np.linalg.eigh(s)[1]
if os.fork() == 0: os._exit(0 if np.allclose(np.linalg.eigh(s)[1], v, atol=1e-8) else 1)
assert os.wait()[1] == 0"""
    )
    assert routes(done, "dsyevd")[0] == "gpu faster"


def test_short_calls_never_start_the_gpu_and_keep_the_cpus_bits():
    done = run_python("""s = np.cov(random.standard_normal((200, 300)))
ours = [np.linalg.eigh(s)[1] for _ in range(300)]
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
assert np.array_equal(ours[-1], np.linalg.eigh(s)[1])""")
    assert set(routes(done, "dsyevd")[:-1]) == {"cpu small"}


@simulated
def test_without_a_card_a_large_call_keeps_the_cpus_bits():
    code = (
        MATRIX
        + """ours = np.linalg.eigh(s)[1]
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
assert np.array_equal(ours, np.linalg.eigh(s)[1])"""
    )
    assert routes(run_python(code, LIFTBLAS_DEVICE_MODULE=""), "dsyevd")[0] == "cpu no-gpu"


def test_an_mpi_ranks_route_does_not_depend_on_its_earlier_work():
    code = "a = random.standard_normal((400, 400))\nb = a.copy()\na @ b\nctypes.CDLL(None).liftblas_start_gpu()\na @ b"
    alone, rank = (routes(run_python(code, **variables), "dgemm") for variables in ({}, RANK))
    assert rank[0] == rank[1] and alone[0] != alone[1]


def test_a_lapack_call_on_the_cpu_does_not_change_once_the_gpu_has_started():
    code = """a = random.standard_normal((700, 700))
first = la.hessenberg(a, calc_q=True)[1]
ctypes.CDLL(None).liftblas_start_gpu()
assert np.array_equal(first, la.hessenberg(a, calc_q=True)[1])"""
    first, second = routes(run_python(code, OPENBLAS_NUM_THREADS=1), "dorgqr")
    assert first == second


@simulated
@pytest.mark.parametrize("dtype", ["float", "complex"])
def test_the_cpu_keeps_the_gpus_signs_and_order_when_it_stands_in(dtype, tmp_path):
    code = SMALL.replace("50))", f"50)) + {'1j' if dtype == 'complex' else 0} * random.standard_normal((70, 50))", 1)
    code += """b = square @ square.conj().T + np.eye(50)
s = square + square.conj().T
results = [*la.eigh(s), *la.eigh(s, b), *la.eigh(s, subset_by_index=[3, 9]), *la.eig(square)]
results += [*la.svd(a, full_matrices=False), *la.svd(a.T, full_matrices=False, lapack_driver="gesvd")]
if os.path.exists("gpu.npz"):
    assert all(np.allclose(ours, gpus, atol=1e-9) for ours, gpus in zip(results, np.load("gpu.npz").values()))
np.savez("gpu.npz", *results)"""
    for route, variables in ("gpu", {}), ("cpu", {"LIFTBLAS_SIM_MISSING_STEPS": -1}):
        log = run_python(code, LIFTBLAS_GPU="always", **variables).stderr
        assert set(re.findall(r" .(?:sy|he|ge)(?:ev|gv|s[dv]d)\S* .*route=(\w+)", log)) == {route}
    assert (tmp_path / "gpu.npz").exists()


def test_left_and_right_eigenvectors_of_two_calls_pair_up():
    code = SMALL + "assert np.allclose(la.eig(square, left=True, right=False)[0], la.eig(square)[0])"
    assert routes(run_python(code, LIFTBLAS_GPU="always"), "dgeev") == ["gpu always"] * 2
