"""For each LAPACK routine that can go to the GPU: a call of it on a given matrix, and what must hold of the result.

A check raises AssertionError. Its `trial` makes the call on either side."""

import numpy as np
import scipy.linalg as la
from scipy.spatial import KDTree

# In LAPACK's units of order * epsilon, as in its own testers.
THRESHOLD = 30
# Each rounds the matrix differently, and so shows how large LAPACK's errors are.
RESCALINGS = (1.1, 1.37, 1.73)
CHECKS = {}


def check(*names, takes):
    def register(function):
        CHECKS.update({name: (function, takes) for name in names})
        return function

    return register


def wide(a):
    return np.asarray(a).astype(np.result_type(a, np.float64))


def adjoint(a):
    return a.conj().T


def norm(a):
    return float(np.abs(a).sum(axis=0).max(initial=0))


def ratio(error, *terms):
    """By parts, so that nothing overflows."""
    size = norm(error)
    for term in terms:
        size /= norm(term) or 1
    return size


def departure(q):
    return norm(adjoint(wide(q)) @ q - np.eye(q.shape[1]))


def require_small(trial, error_of, ours, lapacks):
    """`lapacks` is called only if our result is beyond the threshold."""
    error, unit = error_of(*ours), trial.order * trial.epsilon
    assert error <= THRESHOLD * unit or not error_of(*lapacks()) * 100 < np.nan_to_num(error, nan=np.inf), (
        f"error {error / unit:.3g}"
    )


def require_stable(trial, error_of, *arguments, **options):
    """If LAPACK refuses the matrix we must too, and else our result must have a small error."""
    ours, lapacks = trial.ours(*arguments, **options), trial.lapack(*arguments, **options)
    assert ours[-1] == lapacks[-1], f"INFO {ours[-1]} for LAPACK's {lapacks[-1]}"
    if ours[-1] == 0 and trial.took_gpu:
        require_small(trial, error_of, ours[:-1], lambda: lapacks[:-1])


def require_within_bar(trial, ours, solve, solve_closely=None):
    """No value that LAPACK gets to three digits may have over 100 times its error, unless that is negligible.

    `solve` gives LAPACK's values for the matrix times a factor. Drivers that stop at a tolerance err alike for every
    factor, and `solve_closely` shows by how much."""
    if not trial.took_gpu:
        return
    reference = wide(solve(1))
    is_sorted = not np.iscomplexobj(reference)

    def errors(values):
        if is_sorted:
            return np.abs(values - reference)
        return KDTree(np.c_[values.real, values.imag]).query(np.c_[reference.real, reference.imag])[0]

    error, size = errors(wide(ours)), np.abs(reference)
    if (error <= trial.negligible * size).all():
        return

    def other_answers():
        yield from (wide(solve(factor)) / factor for factor in RESCALINGS)
        if solve_closely:
            yield wide(solve_closely())

    # Each further answer can only raise LAPACK's error, and takes long.
    spread = 0
    for answer in other_answers():
        usual = spread = np.maximum(spread, errors(answer))
        # One value's error can be small by luck, so those of its neighbours count too, if they are of its size.
        for shift in (-3, -2, -1, 1, 2, 3) if is_sorted else ():
            usual = np.fmax(usual, np.roll(spread, shift) * np.fmin(1, size / np.roll(size, shift)))
        is_beyond = (usual < 1e-3 * size) & (error > 100 * usual) & (error > trial.negligible * size)
        if not is_beyond.any():
            return
    worst = np.argmax(np.where(is_beyond, error / size, 0))
    assert not is_beyond.any(), (
        f"{is_beyond.sum()} values beyond the bar: {reference[worst]:.3g} of {size.max():.3g} "
        f"is off by {error[worst]:.3g}, and LAPACK's by {usual[worst]:.3g}"
    )


def rescaled(a, factor):
    return (wide(a) * factor).astype(a.dtype)


def solution_error(a, b):
    return lambda *outputs: ratio(wide(a) @ outputs[-1] - b, a, outputs[-1])


def inverse_error(a, whole=lambda x: x):
    """LAPACK promises one side only."""
    return lambda x: min(ratio(y - np.eye(len(a)), a, whole(x)) for y in (wide(whole(x)) @ a, wide(a) @ whole(x)))


def mirrored(triangle, lower):
    strict = np.tril(triangle, -1) if lower else np.triu(triangle, 1)
    return strict + adjoint(strict) + np.diag(triangle.diagonal().real)


def require_like_estimate(trial, *arguments, **options):
    ours, lapacks = (side(*arguments, **options)[0] for side in (trial.ours, trial.lapack))
    is_alike = max(ours, lapacks) < trial.epsilon or lapacks / 10 < ours < lapacks * 10
    assert is_alike or np.isnan([ours, lapacks]).all(), f"{ours} for LAPACK's {lapacks}"


@check("getrf", takes="any")
def lu(trial, a):
    def error(factors, pivots):
        rows, steps = np.arange(len(a)), len(pivots)
        for row, pivot in enumerate(pivots):
            rows[[row, pivot]] = rows[[pivot, row]]
        lower = np.tril(wide(factors[:, :steps]), -1) + np.eye(len(a), steps)
        return ratio(lower @ np.triu(factors[:steps]) - a[rows], a)

    require_stable(trial, error, a)


@check("gesv", "getrs", "getri", "gecon", takes="square")
def with_lu(trial, a):
    b = trial.right_sides(a)
    if trial.name == "gesv":
        return require_stable(trial, solution_error(a, b), a, b)
    factors, pivots, info = trial.helper("getrf")(a)
    if trial.name == "getri":
        require_stable(trial, inverse_error(a), factors, pivots)
    elif trial.name == "gecon":
        require_like_estimate(trial, factors, norm(a))
    elif info == 0:
        require_stable(trial, solution_error(a, b), factors, pivots, b)


@check("potrf", "posv", "potrs", "potri", "pocon", takes="definite")
def cholesky(trial, a):
    b, lower = trial.right_sides(a), trial.coin()
    if trial.name == "potrf":
        square = (lambda f: f @ adjoint(f)) if lower else (lambda f: adjoint(f) @ f)
        return require_stable(trial, lambda factor: ratio(square(wide(factor)) - a, a), a, lower=lower)
    if trial.name == "posv":
        return require_stable(trial, solution_error(a, b), a, b, lower=lower)
    factor, info = trial.helper("potrf")(a, lower=lower)
    if info == 0 and trial.name == "potrs":
        require_stable(trial, solution_error(a, b), factor, b, lower=lower)
    elif info == 0 and trial.name == "potri":
        require_stable(trial, inverse_error(a, lambda x: mirrored(x, lower)), factor, lower=lower)
    elif info == 0:
        require_like_estimate(trial, factor, norm(a), uplo="UL"[lower])


@check("pstrf", takes="definite")
def pivoted_cholesky(trial, a):
    lower = trial.coin()

    def error(factor, pivots, rank):
        columns = wide(np.tril(factor) if lower else adjoint(np.triu(factor)))[:, :rank]
        return ratio(columns @ adjoint(columns) - a[np.ix_(pivots - 1, pivots - 1)], a)

    ours, lapacks = trial.ours(a, lower=lower), trial.lapack(a, lower=lower)
    if not trial.took_gpu:
        return
    require_small(trial, error, ours[:-1], lambda: lapacks[:-1])
    assert ours[-1] == (ours[2] < len(a)), f"INFO {ours[-1]} at rank {ours[2]}"
    # Other pivots among ties may leave a little more or less of a spectrum without a gap.
    least, most = sorted((ours[2], lapacks[2]))
    disputed = np.abs(max(ours, lapacks, key=lambda side: side[2])[0].diagonal()[least:most]) ** 2
    assert (disputed < 30 * len(a) * trial.epsilon * np.abs(a).max()).all(), f"rank {ours[2]} for LAPACK's {lapacks[2]}"


@check(*(start + end for start in ("sy", "he") for end in ("trf", "sv", "trs", "tri", "con")), takes="hermitian")
def indefinite(trial, a):
    start, lower = trial.name[:2], trial.coin()
    flip = adjoint if start == "he" else np.transpose
    a = np.tril(a) + flip(np.tril(a, -1))
    # As in a saddle point problem, or just indefinite.
    if trial.coin():
        a[len(a) * 2 // 3 :, len(a) * 2 // 3 :] = 0
    elif trial.coin():
        np.fill_diagonal(a, a.diagonal() * trial.random.uniform(-1, 1, len(a)))
    b = trial.right_sides(a)
    error = solution_error(a, b)
    solve = trial.helper(start + "trs")
    if trial.name.endswith("trf"):
        return require_stable(trial, lambda *factors: error(solve(*factors, b, lower=lower)[0]), a, lower=lower)
    if trial.name.endswith("sv"):
        return require_stable(trial, error, a, b, lower=lower)
    factors, pivots, info = trial.helper(start + "trf")(a, lower=lower)

    def whole(x):
        triangle = np.tril(x) if lower else np.triu(x)
        return triangle + flip(triangle) - np.diag(x.diagonal())

    if trial.name.endswith("tri"):
        require_stable(trial, inverse_error(a, whole), factors, pivots, lower=lower)
    elif trial.name.endswith("con"):
        require_like_estimate(trial, factors, pivots, norm(a), lower=lower)
    elif info == 0:
        require_stable(trial, error, factors, pivots, b, lower=lower)


@check("trtrs", "trtri", "trcon", takes="square")
def triangular(trial, a):
    lower = trial.coin()
    r = np.triu(trial.helper("geqrf")(a)[0])
    t, b = adjoint(r) if lower else r, trial.right_sides(a)
    if trial.name == "trtrs":
        require_stable(trial, solution_error(t, b), t, b, lower=lower)
    elif trial.name == "trtri":
        require_stable(trial, inverse_error(t), t, lower=lower)
    else:
        require_like_estimate(trial, t, uplo="UL"[lower])


@check("geqrf", "geqrt", "gemqrt", "orgqr", "ormqr", "gels", takes="tall")
def qr(trial, a):
    cols, lwork = a.shape[1], 64 * len(a)
    lengths = np.abs(a).max(axis=0) + np.finfo(a.dtype).tiny

    def error(q, factors):
        """Column by column, since QR is as good in any units."""
        return max(departure(q), ratio((wide(q) @ np.triu(factors[:cols]) - a) / lengths, wide(a) / lengths))

    def q_of(factors, tau):
        return trial.helper("orgqr")(factors, tau, lwork=lwork)[0]

    factors, tau, *_ = trial.helper("geqrf")(a, lwork=lwork)
    if trial.name == "geqrf":
        require_stable(trial, lambda f, t, _: error(q_of(f, t), f), a, lwork=lwork)
    elif trial.name == "geqrt":
        head = np.eye(*a.shape, dtype=a.dtype)
        require_stable(trial, lambda f, t: error(trial.helper("gemqrt")(f, t, head)[0], f), min(cols, 36), a)
    elif trial.name == "gemqrt":
        factors, t, _ = trial.helper("geqrt")(min(cols, 36), a)
        require_stable(trial, lambda c: ratio(c - a, a), factors, t, np.triu(factors))
    elif trial.name == "orgqr":
        require_stable(trial, lambda q, _: error(q, factors), factors, tau, lwork=lwork)
    elif trial.name == "ormqr":
        require_stable(trial, lambda c, _: ratio(c - a, a), "L", "N", factors, tau, np.triu(factors), lwork)
    else:
        b = trial.right_sides(a)
        require_stable(trial, lambda _, x: ratio(wide(a) @ x[:cols] - b, a, x[:cols]), a, b, lwork=lwork)


@check("geqp3", takes="any")
def pivoted_qr(trial, a):
    def error(factors, pivots, tau, _):
        q = trial.helper("orgqr")(factors[:, : len(tau)], tau, lwork=64 * len(a))[0]
        return max(departure(q), ratio(wide(q) @ np.triu(factors[: len(tau)]) - a[:, pivots - 1], a))

    def disorder(factors, *_):
        """By how much a column that was passed over is longer than the pivot."""
        r = np.abs(np.triu(wide(factors[: min(a.shape)]))).astype(np.longdouble)
        return np.nanmax(np.sqrt(np.cumsum(r[::-1] ** 2, axis=0))[::-1].max(axis=1) / r.diagonal(), initial=1) - 1

    ours = trial.ours(a, lwork=66 * max(a.shape))
    if trial.took_gpu:
        require_small(trial, error, ours[:-1], lambda: trial.lapack(a)[:-1])
        assert disorder(*ours) < 4 * trial.epsilon**0.5, f"a pivot is short by {disorder(*ours):.3g}"


@check("gelsy", takes="any")
def pivoted_least_squares(trial, a):
    rows, cols = a.shape
    b = np.zeros((max(a.shape), 3), a.dtype)
    b[:rows] = trial.right_sides(a)
    cutoff = trial.epsilon ** trial.random.choice([0.5, 1])
    (_, x, pivots, rank, _), (_, reference, lapacks_pivots, lapacks_rank, _) = (
        side(a, b, np.zeros(cols, np.int32), cutoff, 70 * max(a.shape)) for side in (trial.ours, trial.lapack)
    )
    if not trial.took_gpu:
        return
    # The estimate goes by the order of the columns, which ties may change.
    assert rank == lapacks_rank or (pivots != lapacks_pivots).any(), f"rank {rank} for LAPACK's {lapacks_rank}"
    require_small(trial, solution_error(a, b[:rows]), [x[:cols]], lambda: [reference[:cols]])
    assert norm(x[:cols]) <= 100 * norm(reference[:cols]), "the solution is too long"


def hermitian_options(trial, n):
    """The keywords of a call, and which values it asks for."""
    is_pencil, lower = "gv" in trial.name, trial.coin()
    vectors = trial.wants_vectors(is_slow=trial.name[-1] in "vx")
    options = {"jobz": "NV"[vectors], "uplo": "UL"[lower]} if is_pencil else {"compute_v": vectors, "lower": lower}
    if trial.name[-1] in "rx" and trial.coin():
        options |= {"range": "I", "il": 1, "iu": n // 4 + 1}
    if trial.name[-1] == "x" and trial.coin():
        options["abstol"] = 2 * np.finfo(trial.dtype).tiny
    return options, vectors, options.get("iu", n)


@check("syev", "syevd", "syevr", "syevx", "sygv", "sygvd", "sygvx", takes="hermitian")
def hermitian(trial, a):
    options, vectors, count = hermitian_options(trial, len(a))
    masses = [trial.mass_matrix()] if "gv" in trial.name else []
    problem = trial.random.choice([1, 1, 2, 3]) if masses else 1
    if masses:
        options["itype"] = problem
    # These call for more than the card's rounding. A pencil's reduction turns rows of zeros into tiny ones.
    trial.is_ordinary &= "abstol" not in options and not (masses and (a.diagonal() == 0).any())

    def error(w, z, *_):
        w, z, b = w[:count], wide(z[:, :count]), wide(masses[0]) if masses else np.eye(len(a))
        if problem == 1:
            return max(ratio(a @ z - b @ z * w, a, z), ratio(adjoint(z) @ b @ z - np.eye(count)))
        return ratio((a @ (b @ z) if problem == 2 else b @ (a @ z)) - z * w, a, b, z)

    ours = trial.ours(a, *masses, **options)
    if ours[-1] != 0:
        assert not trial.took_gpu, f"INFO {ours[-1]}"
        return
    assert (np.diff(ours[0][:count]) >= 0).all(), "the values are out of order"
    if vectors and trial.took_gpu:
        require_small(trial, error, ours, lambda: trial.lapack(a, *masses, **options))

    def solve(factor):
        if not masses:
            return trial.lapack(rescaled(a, factor), **options)[0][:count]
        of_b = factor if problem == 1 else 1 / factor
        return trial.lapack(rescaled(a, factor**2), rescaled(masses[0], of_b), **options)[0][:count]

    def by_bisection():
        own = options | {"jobz": "N"} if masses else options | {"compute_v": 0}
        own["abstol"] = 2 * np.finfo(trial.dtype).tiny
        return trial.helper("sygvx" if masses else "syevx")(a, *masses, **own)[0][:count]

    require_within_bar(trial, ours[0][:count], solve, by_bisection)


def by_dqds(trial, a):
    return trial.helper("gesvd")(a, compute_uv=0, lwork=130 * max(a.shape))[1]


@check("gesvd", "gesdd", takes="any")
def svd(trial, a):
    vectors = trial.wants_vectors(is_slow=trial.name == "gesvd")
    options = {"compute_uv": vectors, "full_matrices": trial.coin()}
    options["lwork"] = trial.best_workspace(*a.shape, **options)

    def error(u, s, vt, _):
        return max(ratio(wide(u[:, : len(s)]) * s @ vt[: len(s)] - a, a), departure(u), departure(adjoint(vt)))

    ours = trial.ours(a, **options)
    assert (np.diff(ours[1]) <= 0).all() and ours[1][-1] >= 0, "the values are out of order"
    if vectors:
        require_small(trial, error, ours, lambda: trial.lapack(a, **options))
    require_within_bar(
        trial, ours[1], lambda by: trial.lapack(rescaled(a, by), **options)[1], lambda: by_dqds(trial, a)
    )


def distance_to_rank(a, rank):
    """A bound on the next singular value. LAPACK's own can be its rounding errors, many times larger."""
    rest = a.astype(np.result_type(a, np.longdouble))
    for _ in range(rank):
        row, col = np.unravel_index(np.abs(rest).argmax(), rest.shape)
        rest -= np.outer(rest[:, col], rest[row] / (rest[row, col] or 1))
    return float(np.sqrt((np.abs(rest) ** 2).sum()))


def require_like_rank(trial, a, rank, lapacks_rank, cutoff):
    least, most = sorted((rank, lapacks_rank))
    values = by_dqds(trial, a)

    def are_at_cutoff(disputed):
        return np.abs(disputed / values[0] - cutoff).max() < 30 * trial.epsilon

    assert are_at_cutoff(values[least:most]) or are_at_cutoff(
        np.minimum(values[least:most], distance_to_rank(a, least))
    ), f"rank {rank} for LAPACK's {lapacks_rank}"


@check("gelsd", takes="any")
def least_squares(trial, a):
    rows, cols = a.shape
    b = np.zeros((max(a.shape), 3), a.dtype)
    b[:rows] = trial.right_sides(a)
    # NumPy's cutoff, or SciPy's, which lets rounding errors count.
    cutoff = trial.epsilon * (max(a.shape) if trial.coin() else 1)
    trial.is_ordinary &= cutoff > trial.epsilon
    *workspaces, _ = trial.helper("gelsd_lwork")(rows, cols, 3)
    arguments = (*(int(np.real(length) * 1.01) for length in workspaces), cutoff)
    solve = trial.remembered(lambda by: trial.lapack(rescaled(a, by), rescaled(b, by), *arguments))

    x, s, rank, _ = trial.ours(a, b, *arguments)
    require_within_bar(trial, s, lambda by: solve(by)[1], lambda: by_dqds(trial, a))
    if not trial.took_gpu:
        return
    reference, _, lapacks_rank, _ = solve(1)
    if rank != lapacks_rank:
        return require_like_rank(trial, a, rank, lapacks_rank, cutoff)

    def size(solution):
        """In the units of the columns."""
        return norm(np.abs(a).max(axis=0)[:, None] * wide(solution[:cols]))

    error = size(x - reference)
    if error > trial.negligible * size(reference):
        # As above, gelsd can err alike for every factor.
        closely = la.lstsq(wide(a), b[:rows], cutoff, lapack_driver="gelss" if max(a.shape) < 1000 else "gelsd")[0]
        usual = max(size(other[:cols] - reference[:cols]) for other in (closely, *(solve(by)[0] for by in RESCALINGS)))
        assert error <= 100 * usual, f"the solution is off by {error:.3g}, and LAPACK's by {usual:.3g}"
