"""Run by each rank: calls ScaLAPACK as a linked program does, and again by its address, which is not taken.

Usage: distributed.py LINKED.so ROUNDS. LINKED.so has a linked_NAME for each routine NAME.
"""

import ctypes
import itertools
import sys

import numpy as np

scalapack = ctypes.CDLL("libscalapack-openmpi.so.2.2")
linked = ctypes.CDLL(sys.argv[1])
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
ORDER = 45


def call(function, *arguments):
    arrays = [np.frombuffer(a.encode(), "S1") if isinstance(a, str) else a for a in arguments]
    arrays = [np.array(a, np.int32) if isinstance(a, int) else np.asarray(a) for a in arrays]
    function(*(ctypes.c_void_p(a.ctypes.data) for a in arrays), *[ctypes.c_size_t(1)] * 4)


class Grid:
    def __init__(self, shape):
        self.context, self.place = np.zeros((), np.int32), np.zeros(4, np.int32)
        call(scalapack.blacs_get_, -1, 0, self.context)
        call(scalapack.blacs_gridinit_, self.context, "C", *shape)
        call(scalapack.blacs_gridinfo_, self.context, *(self.place[i:] for i in range(4)))


class Matrix:
    """`values` within a larger matrix, which is dealt out from the grid's last row."""

    def __init__(self, case, values):
        rows, columns, row, column = case.grid.place
        self.case, offset = case, case.offset
        self.inside = tuple(slice(offset, offset + size) for size in values.shape)
        self.before = np.full(np.add(values.shape, offset + case.margin), 7, case.type)
        self.before[self.inside] = values
        first = [rows - 1 if offset else 0, 0]
        mine = zip(self.before.shape, first, (rows, columns), (row, column), strict=True)
        self.mine = [np.flatnonzero((np.arange(n) // case.block + at) % count == me) for n, at, count, me in mine]
        self.local = np.zeros((len(self.mine[0]) + 2, len(self.mine[1]) + 1), case.type, "F")
        self.local[:-2, :-1] = self.before[np.ix_(*self.mine)]
        sizes = [1, case.grid.context, *self.before.shape, case.block, case.block, *first, len(self.local)]
        self.arguments = [self.local, offset + 1, offset + 1, np.array(sizes, np.int32)]

    def result(self):
        after = np.zeros_like(self.before, order="F")
        after[np.ix_(*self.mine)] = self.local[:-2, :-1]
        add = getattr(scalapack, f"{self.case.letter}gsum2d_")
        call(add, self.case.grid.context, "A", " ", *after.shape, after, len(after), -1, -1)
        self.before[self.inside] = after[self.inside]
        assert np.array_equal(after, self.before) and not self.local[-2:].any() and not self.local[:, -1].any()
        return after[self.inside]


class Case:
    """Each routine returns what must agree, whoever has computed it."""

    def __init__(self, grid, number, library, prefix):
        self.grid, self.library, self.prefix = grid, library, prefix
        self.letter = "dzsc"[(number + number // 4) % 4]
        self.type, self.is_complex = TYPES[self.letter], self.letter in "cz"
        self.real = np.finfo(self.type).dtype
        self.random = np.random.default_rng(number)
        self.block = int(self.random.choice([2, 5, 16]))
        self.offset = self.block * (number % 3)
        self.margin = 3
        self.info = np.array(-99, np.int32)

    def pick(self, letters):
        return str(self.random.choice(list(letters)))

    def general(self, rows=ORDER, columns=ORDER):
        parts = self.random.standard_normal((2, rows, columns))
        return parts[0] + 1j * parts[1] if self.is_complex else parts[0]

    def definite(self):
        a = self.general()
        return a @ a.conj().T / ORDER + np.eye(ORDER)

    def run(self, name, *arguments):
        name = name.replace("sy", "he") if self.is_complex else name
        flat = [a.arguments if isinstance(a, Matrix) else [a] for a in arguments]
        call(getattr(self.library, f"{self.prefix}p{self.letter}{name}_"), *itertools.chain(*flat))

    def gemm(self):
        self.offset += 1
        m, n, k, left, right = 40, 31, 52, self.pick("NTC"), self.pick("ntc")
        a = Matrix(self, self.general(*((m, k) if left == "N" else (k, m))))
        b = Matrix(self, self.general(*((k, n) if right == "n" else (n, k))))
        beta = self.type(self.pick("02"))
        c = Matrix(self, self.general(m, n) if beta else np.full((m, n), np.nan))
        self.run("gemm", left, right, m, n, k, self.type(0.5), a, b, beta, c)
        return a.result(), b.result(), c.result()

    def trsm(self):
        self.offset += 1
        side = self.pick("LR")
        shape = (ORDER, 23) if side == "L" else (23, ORDER)
        a, b = Matrix(self, self.definite()), Matrix(self, self.general(*shape))
        self.run("trsm", side, self.pick("LU"), self.pick("NTC"), self.pick("NU"), *shape, self.type(2), a, b)
        return a.result(), b.result()

    def potrf(self, shift=0):
        a = Matrix(self, self.definite() - shift * np.diag(np.arange(ORDER) == 30))
        self.run("potrf", self.pick("LU"), ORDER, a, self.info)
        return a.result(), self.info

    def potrf_that_fails(self):
        return self.potrf(shift=100)

    def trtri(self):
        a = Matrix(self, self.definite())
        self.run("trtri", self.pick("LU"), self.pick("NU"), ORDER, a, self.info)
        return a.result(), self.info

    def pivots_of(self, a, pivots, steps):
        return pivots[: len(a.mine[0])][(a.mine[0] >= self.offset) & (a.mine[0] < self.offset + steps)]

    def getrf(self, zeros=0):
        shape = (ORDER, 33) if self.pick("TW") == "T" else (33, ORDER)
        values = self.general(*shape)
        values[:, 20 : 20 + zeros] = 0
        a, pivots = Matrix(self, values), np.zeros(200, np.int32)
        self.run("getrf", *shape, a, pivots, self.info)
        return a.result(), self.pivots_of(a, pivots, 33), self.info

    def getrf_that_fails(self):
        return self.getrf(zeros=1)

    def gesv(self):
        a, b = Matrix(self, self.random.permutation(self.definite())), Matrix(self, self.general(ORDER, 7))
        pivots = np.zeros(200, np.int32)
        self.run("gesv", ORDER, 7, a, pivots, b, self.info)
        return a.result(), b.result(), self.pivots_of(a, pivots, ORDER), self.info

    def workspaces(self):
        kinds = [self.type, *[self.real] * self.is_complex, np.int32]
        return [part for kind in kinds for part in (np.zeros(40_000, kind), 40_000)]

    def eigenproblem(self):
        # ScaLAPACK's own p?heevd goes wrong on a submatrix.
        self.offset = self.margin = 0
        vectors = np.linalg.qr(self.general())[0]
        a = (vectors * np.arange(1, ORDER + 1)) @ vectors.conj().T
        return Matrix(self, a), np.zeros(ORDER, self.real), Matrix(self, np.zeros_like(a))

    def syevd(self):
        a, w, z = self.eigenproblem()
        self.run("syevd", "V", self.pick("LU"), ORDER, a, w, z, *self.workspaces(), self.info)
        return w, (z.result() * w) @ z.result().conj().T, self.info

    def syevx(self, is_pencil=False):
        a, w, z = self.eigenproblem()
        b = [Matrix(self, self.definite())] * is_pencil
        found, vectors, failed, clusters = (np.zeros(size, np.int32) for size in (1, 1, ORDER, 8))
        number = self.real.type
        options = [*[int(self.pick("123"))] * is_pencil, self.pick("VVN"), self.pick("AVI"), self.pick("LU"), ORDER]
        bounds = [number(3.5), number(20.5), 4, 19, number(0), found, vectors, w, number(1)]
        results = [z, *self.workspaces(), failed, clusters, np.zeros(4, self.real), self.info]
        self.run("sygvx" if is_pencil else "syevx", *options, a, *b, *bounds, *results)
        count = found[0] if options[-4] == "V" else 0
        basis = z.result()[:, :count]
        assert count in (0, vectors[0]) and not failed[:count].any()
        return found, w[: found[0]], (basis * w[:count]) @ basis.conj().T, self.info, *(m.result() for m in b)

    def sygvx(self):
        return self.syevx(is_pencil=True)


ROUTINES = [
    "gemm",
    "trsm",
    "potrf",
    "potrf_that_fails",
    "trtri",
    "getrf",
    "getrf_that_fails",
    "gesv",
    "syevd",
    "syevx",
    "sygvx",
]
grids = [Grid(shape) for shape in [(2, 2), (1, 4), (3, 1), (4, 1), (1, 1)]]
for number, routine in itertools.product(range(int(sys.argv[2])), ROUTINES):
    grid = grids[number % len(grids)]
    if grid.place[2] < 0:
        continue
    ours, theirs = Case(grid, number, linked, "linked_"), Case(grid, number, scalapack, "")
    for mine, expected in zip(getattr(ours, routine)(), getattr(theirs, routine)(), strict=True):
        error = np.abs(mine - expected).max(initial=0)
        bound = 10 * ORDER * np.finfo(ours.type).eps * np.abs(expected).max(initial=0)
        assert error <= bound, (number, routine, error, bound)
call(scalapack.blacs_exit_, 0)
print("all right")
