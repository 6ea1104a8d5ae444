"""The checks of lapack_checks.py for general eigenproblems, Schur forms and Sylvester's equation."""

import ctypes

import numpy as np
import scipy.linalg as la
from lapack_checks import (
    adjoint,
    check,
    departure,
    ratio,
    require_small,
    require_stable,
    require_within_bar,
    rescaled,
    wide,
)
from scipy.linalg import cython_lapack


def geevx(a, balance):
    """As SciPy would wrap it, with both kinds of vectors: the values, the vectors, the Schur form, ABNRM and INFO."""
    capsule = ctypes.py_object(cython_lapack.__pyx_capi__[la.get_lapack_funcs("geev", [a]).typecode + "geevx"])
    ctypes.pythonapi.PyCapsule_GetName.restype = ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p
    address = ctypes.pythonapi.PyCapsule_GetPointer(
        capsule, ctypes.c_void_p(ctypes.pythonapi.PyCapsule_GetName(capsule))
    )
    form, left, right = (np.array(a, order="F") for _ in range(3))
    values = [np.zeros(len(a), a.dtype) for _ in range(1 if np.iscomplexobj(a) else 2)]
    scale, norm, unused = np.zeros((3, 2 * len(a)), a.real.dtype)
    n, length, first, last, info = np.array([[len(a)], [130 * len(a)], [0], [0], [0]], np.int32)
    arrays = [n, form, n, *values, left, n, right, n, first, last, scale, norm, unused, unused]
    arrays += [np.zeros(length, a.dtype), length, unused, info]
    ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * (4 + len(arrays)))(address)(
        balance.encode(), b"V", b"V", b"N", *(array.ctypes.data for array in arrays)
    )
    return *values, left, right, form, norm[0], info[0]


class Spectrum:
    """The outputs of a call from its values on."""

    def __init__(self, a, outputs, is_pencil=False):
        self.imaginary_parts = None if np.iscomplexobj(a) else outputs[1]
        alphas, *rest = outputs if np.iscomplexobj(a) else (outputs[0] + 1j * outputs[1], *outputs[2:])
        self.alphas, self.betas = wide(alphas), wide(rest.pop(0)) if is_pencil else 1
        self.values, self.rest = self.alphas / self.betas, rest

    def vectors(self, columns):
        v = columns.astype(complex)
        for first in () if self.imaginary_parts is None else np.flatnonzero(self.imaginary_parts > 0):
            v[:, first] += 1j * v[:, first + 1]
            v[:, first + 1] = v[:, first].conj()
        return v

    def residual(self, a, b, side):
        """Of the left vectors, 0, or of the right ones, 1."""
        v, alphas, betas = self.vectors(self.rest[side]), self.alphas, self.betas
        if side == 0:
            a, b, alphas, betas = adjoint(a), adjoint(b), np.conj(alphas), np.conj(betas)
        return ratio((a @ v * betas - b @ v * alphas) / (abs(betas) * ratio(a) + abs(alphas) * ratio(b)), v)


def second_matrix(trial, a):
    """Of a pencil: mostly one that is regular, and sometimes as hard as the first."""
    kind = trial.random.choice(["random", "repeated_values", trial.kind])
    trial.is_ordinary &= kind == "repeated_values"
    return trial.maker(False).make(kind)


def require_like_values(trial, matrices, values):
    def solve(factor):
        # Both of a pencil's matrices must be rounded anew, or the errors that come from B would not show.
        factors = [factor] if len(matrices) == 1 else [factor**2, factor]
        return la.eigvals(*map(rescaled, matrices, factors), check_finite=False).astype(complex)

    def by_own_driver(factor):
        a = rescaled(matrices[0], factor)
        return Spectrum(a, trial.lapack(lambda *_: 0, a, compute_v=0, lwork=130 * len(a))[2:]).values

    # gees does not balance, and geev does.
    require_within_bar(trial, values, by_own_driver if trial.name == "gees" else solve)


@check("geev", "geevx", "ggev", takes="square")
def eigenvectors(trial, a):
    is_pencil = trial.name == "ggev"
    matrices = [a, second_matrix(trial, a)] if is_pencil else [a]
    b = matrices[1] if is_pencil else np.eye(len(a))
    sides = [trial.coin() * trial.wants_vectors(is_slow=True), trial.wants_vectors(is_slow=True)]
    options = {"compute_vl": sides[0], "compute_vr": sides[1], "lwork": 130 * len(a)}
    if trial.name == "geevx":
        sides, options = [1, 1], {"balance": trial.random.choice(list("BS" if trial.kind == "graded" else "BBPSN"))}
    # A shortcut needs vectors that are clearly independent.
    trial.is_ordinary &= (trial.name == "geev" and not sides[0]) or trial.kind == "random"

    def error(*outputs):
        spectrum = Spectrum(a, outputs, is_pencil)
        return max((spectrum.residual(a, b, side) for side in (0, 1) if sides[side]), default=0)

    ours = trial.ours(*matrices, **options)
    if ours[-1] != 0:
        return
    require_small(trial, error, ours, lambda: trial.lapack(*matrices, **options))
    spectrum = Spectrum(a, ours, is_pencil)
    for v in (spectrum.vectors(spectrum.rest[side]) for side in (0, 1) if sides[side]):
        sizes = (
            (abs(v.real) + abs(v.imag)).max(axis=0) if is_pencil else np.linalg.norm(v.astype(np.clongdouble), axis=0)
        )
        assert np.abs(sizes - 1).max() < 30 * trial.epsilon, "a vector has the wrong size"
        largest_real = np.where(v.imag == 0, np.abs(v), 0).max(axis=0)
        is_turned = (largest_real >= np.abs(v).max(axis=0) * (1 - 2 * trial.epsilon)).all()
        assert is_pencil or is_turned, "a largest element is not real"
    if trial.name == "geevx" and trial.took_gpu:
        require_standard_blocks(trial, spectrum, ours[-3])
        lapacks = trial.lapack(a, **options)
        assert abs(ours[-2] / lapacks[-2] - 1) < len(a) * trial.epsilon, "ABNRM is wrong"
        assert abs(la.norm(wide(ours[-3])) / la.norm(wide(lapacks[-3])) - 1) < 30 * len(a) * trial.epsilon
    require_like_values(trial, matrices, spectrum.values)


def require_standard_blocks(trial, spectrum, s, t=None):
    pairs = np.flatnonzero(s.diagonal(-1))
    assert not np.tril(s, -2).any() and (t is None or not np.tril(t, -1).any()), "the form is not triangular"
    assert list(pairs) == ([] if np.iscomplexobj(s) else list(np.flatnonzero(spectrum.imaginary_parts > 0)))
    singles = np.setdiff1d(np.arange(len(s)), [pairs, pairs + 1])
    assert (s.diagonal()[singles] == spectrum.alphas[singles]).all(), "a value is not on the diagonal"
    if t is None:
        assert (s[pairs, pairs] == s[pairs + 1, pairs + 1]).all() and (
            s[pairs, pairs] == spectrum.alphas[pairs].real
        ).all()
        imaginary = np.sqrt(-wide(s[pairs, pairs + 1]) * s[pairs + 1, pairs])
        assert np.allclose(imaginary, spectrum.alphas[pairs].imag, rtol=30 * trial.epsilon, atol=0), "a block is wrong"
        return
    assert (t.diagonal() == abs(t.diagonal())).all() and not t[pairs, pairs + 1].any(), "T is not standard"
    assert (t.diagonal()[singles] == spectrum.betas[singles]).all()
    for block in (np.s_[i : i + 2] for i in pairs):
        terms = wide(s[block, block]) * spectrum.betas[block][0], wide(t[block, block]) * spectrum.alphas[block][0]
        assert la.svdvals(terms[0] - terms[1])[1] <= 30 * trial.epsilon * max(map(ratio, terms)), "a block is wrong"


@check("gees", "gges", takes="square")
def schur(trial, a):
    is_pencil, sorts = trial.name == "gges", trial.coin()
    matrices = [a, second_matrix(trial, a)] if is_pencil else [a]
    trial.is_ordinary &= trial.kind == "random"
    line = 0.7

    def is_left(*parts):
        return parts[0].real < line * (parts[-1].real if is_pencil else 1)

    # SciPy passes as many arguments as a function names.
    select = [lambda x: is_left(x), lambda x, y: is_left(x, y), lambda x, y, z: is_left(x, y, z)]
    arguments = select[is_pencil + (not np.iscomplexobj(a))], *matrices
    options = {"sort_t": sorts, "lwork": 130 * len(a)}

    def error(*outputs):
        vectors = Spectrum(a, outputs[len(matrices) + 1 :], is_pencil).rest[: len(matrices)]
        q, z = wide(vectors[0]), vectors[-1]
        return max(
            *map(departure, vectors),
            *(ratio(q @ form @ adjoint(z) - x, x) for form, x in zip(outputs, matrices, strict=False)),
        )

    ours = trial.ours(*arguments, **options)
    if not trial.took_gpu:
        return
    require_small(trial, error, ours, lambda: trial.lapack(*arguments, **options))
    spectrum = Spectrum(a, ours[len(matrices) + 1 :], is_pencil)
    require_standard_blocks(trial, spectrum, *ours[: len(matrices)])
    selected = list(is_left(spectrum.alphas, spectrum.betas) & bool(sorts))
    assert selected == sorted(selected, reverse=True) and sum(selected) == ours[len(matrices)], "it is not sorted"
    require_like_values(trial, matrices, spectrum.values)


@check("trsyl", takes="square")
def sylvester(trial, a):
    width = int(len(a) * trial.random.uniform(0.1, 1))
    left = la.schur(a)[0]
    right = left if trial.coin() else la.schur(trial.maker(False).make("random")[:width, :width])[0]
    letters, sign = trial.random.choice(["N", "C"], 2), (-1, 1, 1)[trial.random.integers(3)]
    c = trial.maker(False).make("random")[:, : len(right)]
    of_left, of_right = (x if letter == "N" else adjoint(x) for x, letter in zip((left, right), letters, strict=True))

    def error(x, scale):
        return ratio(of_left @ wide(x) + sign * wide(x) @ of_right - scale * c, x) / (ratio(left) + ratio(right))

    require_stable(trial, error, left, right, c, *letters, sign)
