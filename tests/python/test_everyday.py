"""Which routines each client's everyday operations run on the device."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from conftest import TOOL, run

# Expressions and their routines. a is square, s is positive definite, t is tall, and b and y are vectors.
OCTAVE = {
    "a \\ b": "getrf gecon getrs",
    "s \\ b": "potrf pocon potrs",
    "triu(s) \\ b": "trtrs trcon",
    "t \\ y": "gelsd",
    "inv(a)": "getrf gecon getri",
    "inv(s)": "potrf pocon potri",
    "det(a / 2)": "getrf gecon",
    "lu(a)": "getrf",
    "chol(s)": "potrf",
    "nthargout(1, 2, @qr, a)": "geqrf orgqr",
    "nthargout(1, 2, @eig, s)": "syev",
    "eig(a + a', s)": "potrf sygv",
    "svd(t)": "gesvd",
    "pinv(t)": "gesvd gemm",
    "expm(a)": "gemm getrf gecon getrs",
}
R = {
    "solve(a, b)": "gesv gecon",
    "solve(a)": "gesv gecon",
    "det(a / 2)": "getrf",
    "chol2inv(chol(s))": "potrf potri",
    "backsolve(s, a)": "trsm",
    "qr.Q(qr(t, LAPACK = TRUE))": "ormqr",
    "eigen(s)$vectors": "syevr",
    "eigen(a)$values": "geev",
    "svd(t)$u": "gesdd",
    "prcomp(t)$sdev": "gesdd gemm",
    "solve(crossprod(t), crossprod(t, y))": "syrk gesv gecon",
    "with(svd(t), v %*% (crossprod(u, y) / d))": "gesdd",
}
NUMPY = {
    "np.linalg.solve(a, b)": "gesv",
    "np.linalg.inv(a)": "gesv",
    "np.linalg.det(a / 2)": "getrf",
    "np.linalg.cholesky(s)": "potrf",
    "np.linalg.qr(t)[0]": "geqrf orgqr",
    "np.linalg.eigh(s)[1]": "syevd",
    "np.linalg.eig(a)[0]": "geev",
    "np.linalg.svd(t)[1]": "gesdd",
    "np.linalg.lstsq(t, y, None)[0]": "gelsd",
}
SCIPY = {
    "la.solve(a, b)": "getrf gecon getrs",
    "la.solve(s, b, assume_a='pos')": "potrf pocon potrs",
    "la.solve_triangular(s, a)": "trtrs",
    "la.inv(a)": "getrf gecon getri",
    "la.det(a / 2)": "getrf",
    "la.cho_solve(la.cho_factor(s), b)": "potrf potrs",
    "la.qr(t, mode='economic')[0]": "geqrf orgqr",
    "la.eigh(s, subset_by_index=(3, 9))[1]": "syevr",
    "la.eigh(a + a.T, s)[1]": "sygvd",
    "la.eig(a)[0]": "geev",
    "la.pinv(t)": "gesdd gemm",
    "la.lstsq(t, y)[0]": "gelsd",
    "la.expm(a)": "gemm getrf getrs",
}

# A command, a start, and a line that marks the log and prints a sum which no sign or order changes.
LANGUAGES = {
    "octave": (
        os.getenv("LIFTBLAS_TEST_OCTAVE", "octave-cli --norc --no-history"),
        "rand('state', 1); a = rand(40) - 0.5; s = a' * a + eye(40); t = rand(70, 40); b = a(:, 1); y = rand(70, 1);",
        'fputs(stderr, "next\\n"); printf("%.17g\\n", sum(abs(({})(:))));',
    ),
    "r": (
        os.getenv("LIFTBLAS_TEST_R", "Rscript"),
        "set.seed(1); a <- matrix(runif(1600) - 0.5, 40); s <- crossprod(a) + diag(40)\n"
        "t <- matrix(runif(2800), 70); b <- a[, 1]; y <- runif(70)",
        'message("next"); cat(sprintf("%.17g\\n", sum(abs({}))))',
    ),
    "python": (
        sys.executable,
        "import sys, numpy as np, scipy.linalg as la; r = np.random.default_rng(1).random; a = r((40, 40)) - 0.5\n"
        "s = a.T @ a + np.eye(40); t = r((70, 40)); b = a[:, 1]; y = r(70)",
        "print('next', file=sys.stderr, flush=True); print(np.abs({}).sum())",
    ),
}


@pytest.mark.parametrize(
    ("language", "operations", "is_guest"),
    [
        ("octave", OCTAVE, True),
        ("octave", OCTAVE, False),
        ("r", R, True),
        ("r", R, False),
        ("python", NUMPY | SCIPY, True),
    ],
    ids=["octave-guest", "octave-provider", "r-guest", "r-provider", "wheels"],
)
def test_they_reach_the_device_and_agree_with_the_cpu(language, operations, is_guest):
    program, start, line = LANGUAGES[language]
    command = [*shlex.split(program), "script"]
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    Path("script").write_text("\n".join([start, *map(line.format, operations), ""]))
    settings = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls", "LIFTBLAS_SIM_DELAY": -1}
    if is_guest:
        lifted = run(TOOL, "run", *command, **settings)
    else:
        path = f"{TOOL.parents[1]}/lib:{os.getenv('LD_LIBRARY_PATH', '/usr/lib')}"
        lifted = run(*command, **settings, LD_LIBRARY_PATH=path, R_LD_LIBRARY_PATH=f"{path}:/usr/lib/R/lib")
    logs = lifted.stderr.split("next\n")[1:]
    sums = zip(lifted.stdout.split(), run(*command).stdout.split(), strict=True)
    for (expression, routines), log, (ours, plain) in zip(operations.items(), logs, sums, strict=True):
        assert set(re.findall(r"liftblas: d(\w+) .*route=gpu", log)) >= set(routines.split()), expression + log
        assert float(ours) == pytest.approx(float(plain), rel=1e-9), expression
