"""Schur forms, pencils, indefinite matrices and pivoted QR as Octave, R and SciPy ask for them."""

import re
from pathlib import Path

import pytest
from conftest import TOOL, routes, run, run_python

ALWAYS = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls", "LIFTBLAS_SIM_DELAY": -1}
ON_CARD = "gpu always"


def lifted(code, **variables):
    return run_python("a, b, c = random.standard_normal((3, 60, 60))\n" + code, LIFTBLAS_GPU="always", **variables)


def both_ways(*command):
    """The numbers that it prints with and without us, and its log."""
    done = run(TOOL, "run", *command, **ALWAYS)
    return *([float(word) for word in side.stdout.split()] for side in (done, run(*command))), done


def test_scipys_equations_and_functions_of_matrices_agree_with_the_cpus():
    done = lifted("""stable = a - 9 * np.eye(60)
saddle = np.block([[a @ a.T, b[:, :20]], [b[:, :20].T, np.zeros((20, 20))]])
def results():
    yield la.solve_continuous_lyapunov(stable, c + c.T)
    yield la.solve_sylvester(stable, stable.T + b / 9, c)
    yield la.solve_continuous_are(stable, b[:, :6], np.eye(60), np.eye(6))
    yield la.sqrtm(-stable)
    yield np.sort(abs(la.eigvals(a, b)))
    yield la.solve(saddle, saddle[::-1], assume_a="sym")
    yield la.inv(saddle)
    yield la.lstsq(np.c_[a[:, :30], a[:, :5]], b, 1e-10, lapack_driver="gelsy")[0]
    yield from la.qr(a, pivoting=True)
ours = list(results())
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
for x, y in zip(ours, results()): assert abs(x - y).max() < 1e-10 * abs(y).max()""")
    for routine in "dgees", "dtrsyl", "dgges", "dggev", "dsytrf", "dsytrs", "dsycon", "dsytri", "dgelsy", "dgeqp3":
        assert set(routes(done, routine)) == {ON_CARD, "cpu off"}, routine


def test_a_matrix_far_from_normal_and_a_singular_pencil_get_the_cpus_own_forms():
    done = lifted("""q = la.qr(a)[0]
defective = q @ (np.eye(60, k=1) + np.triu(b) / 100) @ q.T
c[:, 0] = b[:, 0] = 0
results = lambda: [*la.schur(defective), *la.qz(b, c)]
ours = results()
ctypes.CDLL(None).liftblas_set_gpu_mode(3)
for t, z, x in (*ours[:2], defective), (*results()[:2], defective): assert abs(z @ t @ z.T - x).max() < 1e-13
assert abs(ours[4] @ ours[2] @ ours[5].T - b).max() < 1e-12""")
    assert [routes(done, name)[0] for name in ("dgees", "dgges")] == ["cpu inaccurate", "cpu singular"]


def test_select_runs_on_the_callers_thread_with_its_signals_and_may_call_us_or_jump_out():
    done = lifted("""import signal, threading
seen = set()
def select(x, y):
    seen.add((threading.get_native_id(), frozenset(signal.pthread_sigmask(signal.SIG_BLOCK, []))))
    return x < 0
def require_sorted(select):
    t, z, count = la.schur(a, sort=select)
    assert (t.diagonal()[:count] < 0).all() and (t.diagonal()[count:] > 0).all() and abs(z @ t @ z.T - a).max() < 1e-12
require_sorted(select)
assert seen == {(os.getpid(), frozenset())}
require_sorted(lambda x, y: (b @ b)[0, 0] and x < 0)
# SciPy leaves by longjmp.
try: la.schur(a, sort=lambda x, y: 1 / 0)
except ZeroDivisionError: require_sorted(select)
assert len(seen) == 1""")
    assert routes(done, "dgees") == [ON_CARD, "cpu busy", ON_CARD]


def test_the_values_come_in_one_order_whatever_else_is_asked_for():
    lifted("""values = la.eigvals(a)
assert (la.eig(a, left=True)[0] == values).all()
assert abs(la.lapack.dgees(lambda x, y: 0, a)[2] - values.real).max() < 1e-12
ours = la.eig(a, b, left=True)
# Without a solver on the card, the CPU stands in.
import pickle, subprocess
code = "import pickle, sys, scipy.linalg as la;"
code += "pickle.dump(la.eig(*pickle.load(sys.stdin.buffer), left=True), sys.stdout.buffer)"
done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps((a, b)), stdout=subprocess.PIPE,
                      env=os.environ | {"LIFTBLAS_SIM_MISSING_STEPS": "-1", "CUBLAS_EMULATE_DOUBLE_PRECISION": "0"})
for x, y in zip(ours, pickle.loads(done.stdout)): assert abs(x - y).max() < 1e-9 * abs(y).max()""")


def test_octave():
    Path("job.m").write_text("""randn("state", 1); a = randn(60); b = randn(60); s = a - 9 * eye(60);
[v, d, w] = eig(a .* 2 .^ ((1:60)' / 9 - (1:60) / 9)); [u, t] = schur(a, "a"); [q, r, p] = qr(a, 0);
scaled = a .* 2 .^ ((1:60)' / 9 - (1:60) / 9);
assert(norm(scaled * v - v * d) + norm(w' * scaled - d * w') + norm(u * t * u' - a) < 1e-10);
assert(issorted(diag(t) > 0) && isequal(eig(scaled), diag(d)));
printf("%.17g\\n", sort(abs(diag(d))), sqrtm(-s), sylvester(s, s', b), sort(abs(eig(a, b))), r, p);""")
    ours, cpus, done = both_ways("octave-cli", "--norc", "--no-history", "job.m")
    assert ours == pytest.approx(cpus, rel=1e-9, abs=1e-11)
    for routine in "dgeevx", "dgeesx", "zgeesx", "dtrsyl", "dggev", "dgeqp3":
        assert set(routes(done, routine)) == {ON_CARD}, routine


def test_r_has_its_own_rank_pivots_and_format():
    Path("job.R").write_text("""set.seed(1)
x <- matrix(rnorm(2000), 200); group <- factor(sample(5, 200, TRUE)); y <- rnorm(200) + x[, 1]
x <- cbind(x[, 1:3], x[, 1] - x[, 2], 0, x[, 4:10], group == 2)
plain <- lm(y ~ x + group); counts <- glm(rpois(200, 3) ~ x + group, poisson); q <- qr(x); wide <- qr(t(x))
numbers <- c(coef(plain), summary(plain)$coefficients, hatvalues(plain), anova(plain)$F, plain$qr$pivot, coef(counts),
             q$rank, q$pivot, q$qr[, 1:q$rank], q$qraux[1:q$rank], qr.fitted(q, y), wide$rank, wide$pivot,
             qr.solve(x[1:7, 6:12], y[1:7]), qr(x[, 6:12], LAPACK = TRUE)$qr)
cat(sprintf("%.17g", replace(numbers, is.na(numbers), -99)))""")
    ours, cpus, done = both_ways("Rscript", "job.R")
    assert ours == pytest.approx(cpus, rel=1e-9, abs=1e-11) and -99 in ours
    assert set(routes(done, "dqrdc2") + routes(done, "dgeqp3")) == {ON_CARD} and len(routes(done, "dqrdc2")) > 5


def test_r_decides_a_column_near_its_tolerance_itself():
    code = "set.seed(1); x <- matrix(rnorm(600), 200); cat(qr(cbind(x, x[, 1] + 1e-7 * rnorm(200)))$rank)"
    ours, cpus, done = both_ways("Rscript", "-e", code)
    assert ours == cpus and routes(done, "dqrdc2") == ["cpu singular"]


def test_a_shortcut_is_taken_only_where_it_would_gain_twofold():
    gains = {}
    for order in range(300, 1500, 100):
        text = run(TOOL, "explain", "--json", "--card", "H100", "dgees", order).stdout
        cpu, gpu = (re.search(rf'"{side}_seconds": ([\d.e-]+)', text) for side in ("cpu", "gpu"))
        gains[float(cpu[1]) / float(gpu[1])] = '"route": "gpu"' in text
    assert all(is_taken == (gain > 2) for gain, is_taken in gains.items()) and any(1.4 < gain < 2 for gain in gains)
