"""Seeded matrices with the structure that real programs give them, which random ones lack."""

import numpy as np
import scipy.linalg as la


class Maker:
    """Each kind is a method. It makes a square matrix, which is Hermitian if that is asked for."""

    # Eigenproblems and SVDs of these must stay on the card.
    ORDINARY = ("random", "uncentred", "kernel", "low_rank", "laplacian", "graph", "repeated_values", "zero_rows")
    HARD = ("ones", "outer", "blocks", "graded", "penalty", "tiny_couplings", "chain", "adjacency", "twins", "triangle")
    KINDS = ORDINARY + HARD

    def __init__(self, random, dtype, order, is_hermitian):
        self.rng, self.dtype, self.n, self.is_hermitian = random, np.dtype(dtype), order, is_hermitian
        self.digits = np.finfo(dtype).precision + 1

    def make(self, kind):
        a = getattr(self, kind)()
        if self.dtype.kind == "c" and self.rng.random() < 0.7:
            phases = np.exp(2j * np.pi * self.rng.random(self.n))
            a = phases[:, None] * a * phases.conj()
        if self.is_hermitian:
            a = (a + a.conj().T) / 2
        return a.astype(self.dtype)

    def normal(self, rows, cols):
        parts = self.rng.standard_normal((2, rows, cols))
        return parts[0] + 1j * parts[1] if self.dtype.kind == "c" else parts[0]

    def gram(self, x):
        return x @ (x if self.is_hermitian else x * self.normal(*x.shape)).conj().T / x.shape[1]

    def dense(self, n):
        """Definite if it is Hermitian."""
        return self.gram(self.normal(n, 2 * n)) if self.is_hermitian else self.normal(n, n)

    def units(self, decades):
        units = np.logspace(0, -decades, self.n)
        return (units, units[::-1], self.rng.permutation(units))[self.rng.integers(3)]

    def shuffled(self, a):
        order = self.rng.permutation(self.n)
        return a[order][:, order]

    def random(self):
        return self.normal(self.n, self.n)

    def uncentred(self):
        return self.dense(self.n) + 10 ** self.rng.uniform(0, self.digits / 2)

    def kernel(self):
        x = np.linspace(0, 1, self.n) if self.rng.random() < 0.5 else self.rng.random(self.n)
        return np.exp(-(((x[:, None] - x) / 10 ** self.rng.uniform(-1.7, -0.3)) ** 2))

    def low_rank(self):
        return self.gram(self.normal(self.n, self.rng.choice([5, self.n // 10 + 3, self.n // 2, self.n - 1])))

    def laplacian(self):
        """Of a path or a grid, with fixed or free edges."""
        i = np.arange(self.n)
        width = self.rng.choice([1, int(self.n**0.5)])
        links = np.isin(np.abs(i[:, None] - i), [1, width]) * 1.0
        degrees = links.sum(axis=1)
        return np.diag(degrees if self.rng.random() < 0.5 else 0 * degrees + degrees.max()) - links

    def adjacency(self):
        links = self.rng.random((self.n, self.n)) < self.rng.choice([0.7, 2, 10]) / self.n
        np.fill_diagonal(links, False)
        return 1.0 * (links | links.T if self.is_hermitian else links)

    def graph(self):
        links = self.adjacency()
        return np.diag(links.sum(axis=1)) - links

    def repeated_values(self):
        q = la.qr(self.random())[0]
        return q * self.rng.choice([0.5, 1, 3], self.n) @ q.conj().T

    def zero_rows(self):
        """The covariance of data in which some variables, or most, never change."""
        is_live = self.rng.random((self.n, 1)) < self.rng.choice([0.1, 0.9])
        x = self.rng.random((self.n, self.n)) * is_live
        return self.gram(x - x.mean(axis=1, keepdims=True))

    def ones(self):
        return np.ones((self.n, self.n))

    def outer(self):
        return self.gram(self.normal(self.n, 1) * 10 ** self.rng.uniform(-7, -0.5, (self.n, 1)))

    def tiny(self):
        """Near where squares underflow, or anywhere above."""
        edge = np.log10(np.finfo(self.dtype).tiny) / 2
        return 10.0 ** (
            edge - self.rng.uniform(0, self.digits / 2) if self.rng.random() < 0.5 else edge * self.rng.random() ** 3
        )

    def blocks(self):
        half = self.n // 2
        a = la.block_diag(self.dense(half), self.rng.choice([1, self.tiny(), self.tiny()]) * self.dense(self.n - half))
        return self.shuffled(a) if self.rng.random() < 0.3 else a

    def graded(self):
        units = self.units(self.rng.uniform(0, self.digits * (0.7 if self.is_hermitian else 1.2)))
        sides = 2 if self.is_hermitian else self.rng.integers(4)
        rows, cols = ((units, 1), (1, units), (units**0.5, units**0.5), (units, 1 / units))[sides]
        if self.is_hermitian:
            rows = cols = units
        return np.reshape(rows, (-1, 1)) * self.dense(self.n) * cols

    def penalty(self):
        a = self.laplacian() if self.rng.random() < 0.7 else self.dense(self.n)
        held = [0, -1] if self.rng.random() < 0.5 else self.rng.integers(self.n, size=self.n // 8)
        a[held, held] += 10 ** self.rng.uniform(2, 1.3 * self.digits)
        return a

    def tiny_couplings(self):
        return np.diag(self.rng.permutation(self.n) + 1.0) + self.tiny() * self.dense(self.n)

    def chain(self):
        """Bonds that alternate, which gives a value that falls exponentially with the order."""
        ratio = 10 ** (-self.rng.uniform(0, 2 * self.digits) / self.n)
        if not self.is_hermitian:
            return ratio * np.eye(self.n) + np.eye(self.n, k=self.rng.choice([-1, 1]))
        return 2 * np.diag(np.where(np.arange(self.n - 1) % 2, 1, ratio**2), 1)

    def twins(self):
        """Small integers, and exactly singular."""
        x = self.rng.integers(0, self.rng.choice([3, 9]), (self.n, self.n * (2 if self.is_hermitian else 1))) * 1.0
        first, second = self.rng.choice(self.n, 2, replace=False)
        x[second] = x[first]
        return x @ x.T if self.is_hermitian else (x, x.T)[self.rng.integers(2)]

    def triangle(self):
        """Some or all of its eigenvalues can be read off after a permutation."""
        a, isolated = self.random(), self.rng.choice([self.n // 3, self.n])
        a[:, :isolated] = np.triu(a[:, :isolated])
        return self.shuffled(a)
