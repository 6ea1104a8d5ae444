"""Runs every LAPACK routine that can go to the GPU on structured matrices, in each type, against the CPU's LAPACK.

Start it with `liftblas run`. Each matrix has a number, which is its seed, and goes to one eigenvalue, SVD or
least-squares driver and to two other routines. It fails if a result is worse than LAPACK's, if an ordinary matrix
leaves the card, or on any warning."""

import argparse
import collections
import ctypes
import functools
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from general_checks import geevx
from lapack_checks import CHECKS
from scipy.linalg import lapack
from structured_matrices import Maker

ALWAYS, OFF = 2, 3
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
SPECTRAL = [name for name in CHECKS if re.match("sy[eg]|gee|gg|gesvd|gesdd|gelsd", name)]
OTHERS = [name for name in CHECKS if name not in SPECTRAL]
# Beyond this, LAPACK's QR iteration takes minutes for vectors.
LARGEST_SLOW_ORDER = 1000
# The same for QZ.
LARGEST_PENCIL_ORDER = 600
liftblas = ctypes.CDLL(None)


class Trial:
    """One routine on one matrix."""

    remembered = staticmethod(functools.cache)

    def __init__(self, name, letter, kind, order, random, log):
        self.name, self.letter, self.kind, self.order, self.random, self.log = name, letter, kind, order, random, log
        self.dtype = TYPES[letter]
        self.epsilon = float(np.finfo(self.dtype).eps)
        self.negligible = 1e-4 if letter in "sc" else 1e-9
        self.is_ordinary = kind in Maker.ORDINARY and name in SPECTRAL
        self.route = None

    @property
    def took_gpu(self):
        return self.route.startswith("gpu")

    def spelling(self, name):
        if self.letter in "cz":
            return self.letter + re.sub("^or", "un", re.sub("^sy(?=[eg])", "he", name))
        return self.letter + re.sub("^he", "sy", name)

    def helper(self, name):
        return geevx if name == "geevx" else getattr(lapack, self.spelling(name))

    def best_workspace(self, *arguments, **options):
        return int(np.real(self.helper(self.name + "_lwork")(*arguments, **options)[0]) * 1.01)

    def lapack(self, *arguments, **options):
        return self.helper(self.name)(*arguments, **options)

    def ours(self, *arguments, **options):
        self.log.read()
        liftblas.liftblas_set_gpu_mode(ALWAYS)
        try:
            outputs = self.lapack(*arguments, **options)
        finally:
            liftblas.liftblas_set_gpu_mode(OFF)
        text = self.log.read()
        assert "warning" not in text, text
        line = re.search(rf" {self.spelling(self.name)} .*route=(\S+) reason=(\S+)(?:.* (redone=\S+))?", text)
        assert line, "the call did not reach liftblas"
        self.route = " ".join(word for word in line.groups() if word not in (None, "always"))
        return outputs

    def coin(self):
        return int(self.random.integers(2))

    def wants_vectors(self, is_slow):
        return int(self.random.random() < 0.7 and not (is_slow and self.order > LARGEST_SLOW_ORDER))

    def maker(self, is_hermitian):
        return Maker(self.random, self.dtype, self.order, is_hermitian)

    def right_sides(self, a):
        """The solution has the units of the columns."""
        sizes = np.abs(a).max(axis=0).astype(float)
        x = self.maker(False).normal(a.shape[1], 3) / np.where(sizes > 1e-20, sizes, 1)[:, None]
        return (a @ x).astype(self.dtype)

    def mass_matrix(self):
        maker = self.maker(True)
        kind = self.random.choice(["dense", "dense", "graded", "kernel"])
        self.is_ordinary &= kind == "dense"
        if kind == "dense":
            return (maker.dense(self.order) + np.eye(self.order)).astype(self.dtype)
        return maker.make(kind) + (kind == "kernel") * self.epsilon**0.4 * np.eye(self.order, dtype=self.dtype)

    def matrix(self, shape):
        a = self.maker(shape in ("hermitian", "definite")).make(self.kind)
        if shape == "definite" and self.kind != "twins" and self.coin():
            a += np.abs(a).max() * self.epsilon**0.6 * np.eye(self.order, dtype=self.dtype)
        if shape in ("any", "tall") and self.random.random() < 0.6:
            a = a[:, : int(self.order * self.random.uniform(0.3, 1))]
        return a.T if shape == "any" and self.random.random() < 0.3 else a

    def run(self):
        """Returns what is wrong, if anything is."""
        check, shape = CHECKS[self.name]
        try:
            check(self, self.matrix(shape))
        except AssertionError as error:
            return str(error)
        # A general matrix that falls into small blocks is quicker on the CPU.
        if self.is_ordinary and not self.took_gpu and self.route != "cpu cpu-faster":
            return "an ordinary matrix left the card"
        return None


def work(numbers, orders):
    warnings.simplefilter("ignore")
    liftblas.liftblas_set_gpu_mode(OFF)
    with open(os.environ["LIFTBLAS_LOG_FILE"]) as log:
        for number in numbers:
            random = np.random.default_rng(number)
            turn, place = divmod(number, len(Maker.KINDS))
            kind, spectral = Maker.KINDS[place], SPECTRAL[(turn + place) % len(SPECTRAL)]
            letter, order = random.choice(list(TYPES)), int(random.integers(orders[0], orders[1] + 1))
            for name in (spectral, *random.choice(OTHERS, 2, replace=False)):
                size = min(order, LARGEST_PENCIL_ORDER) if name.startswith("gg") else order
                trial = Trial(str(name), str(letter), kind, size, random, log)
                fault = trial.run()
                print(json.dumps([number, trial.spelling(name), name, kind, size, trial.route, fault]), flush=True)


def run_share(numbers, orders):
    """In a process of its own, which has its own log."""
    with tempfile.NamedTemporaryFile() as log:
        variables = {"LIFTBLAS_LOG": "calls", "LIFTBLAS_LOG_FILE": log.name, "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, __file__, "--orders", *map(str, orders), "--share", *map(str, numbers)]
        done = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True, check=True)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    for number, routine, _, kind, order, route, fault in results:
        if fault or orders[0] >= LARGEST_SLOW_ORDER:
            print(f"matrix {number}, {kind} of order {order}, {routine} ({route}): {fault or 'right'}", flush=True)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, nargs=2, default=(300, 600), metavar=("LEAST", "MOST"))
    parser.add_argument("--count", type=int, default=2000, help="of matrices")
    parser.add_argument("--first", type=int, default=0, help="the first matrix's number")
    parser.add_argument("--jobs", type=int, default=1, help="processes at a time")
    parser.add_argument("--share", type=int, nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.share:
        return work(options.share, options.orders)

    numbers = np.arange(options.first, options.first + options.count)
    # Starting a process takes seconds, which pays only to even out a few large matrices.
    shares = np.array_split(numbers, options.count if options.orders[0] >= LARGEST_SLOW_ORDER else options.jobs)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = [result for share in pool.map(lambda own: run_share(own, options.orders), shares) for result in share]
    routes = collections.defaultdict(collections.Counter)
    for _, _, name, kind, _, route, _ in results:
        if route:
            routes[kind if name in SPECTRAL else "other routines"][route] += 1
    for kind, counts in sorted(routes.items()):
        print(f"{kind}: " + ", ".join(f"{count} {route}" for route, count in counts.most_common()))
    on_gpu = {routine for _, routine, _, _, _, route, _ in results if route and route.startswith("gpu")}
    routines = {Trial(name, letter, *[None] * 4).spelling(name) for name in CHECKS for letter in TYPES}
    faults = sum(result[-1] is not None for result in results)
    print(f"{options.count} matrices, {len(on_gpu)} of {len(routines)} routines on the GPU, {faults} faults")
    return 1 if faults else 0


sys.exit(main())
