// Each LAPACK routine that we know, described once. From here come the reading and checking of arguments, the rollback,
// the transfers' estimates, the log, samples, the shell's completion, the tests' sweeps and the benchmarks.
#pragma once

#include "lapack/description.hpp"

namespace liftblas::lapack {
namespace terms {

using enum Part;
using Call = const Scalars&;

constexpr Parameter option(Name name, const char* letters) {
  return {.name = name, .kind = Kind::option, .letters = letters};
}
constexpr Parameter job(Name name, const char* letters) {
  return {.name = name, .kind = Kind::job, .letters = letters};
}
constexpr Parameter size(Name name) {
  return {.name = name, .kind = Kind::size, .element = Element::integer, .read = {1}};
}
constexpr Parameter integer(Name name, Size is_read = 1) {
  return {.name = name, .kind = Kind::scalar, .element = Element::integer, .read = {is_read}};
}
constexpr Parameter real(Name name, Size is_read = 1) {
  return {.name = name, .kind = Kind::scalar, .element = Element::real, .read = {is_read}};
}
constexpr Parameter input(Name name, Shape shape) { return {.name = name, .kind = Kind::matrix, .read = shape}; }
constexpr Parameter output(Name name, Shape shape) { return {.name = name, .kind = Kind::matrix, .written = shape}; }
constexpr Parameter in_place(Name name, Shape shape) { return input(name, shape).becomes(shape); }
constexpr Parameter given(Name name, Size length, Element element) {
  return {.name = name, .kind = Kind::vector, .element = element, .read = {length}};
}
constexpr Parameter numbers(Name name, Size length) {
  return {.name = name, .kind = Kind::vector, .written = {length}};
}
constexpr Parameter reals(Name name, Size length) {
  return {.name = name, .kind = Kind::vector, .element = Element::real, .written = {length}};
}
constexpr Parameter integers(Name name, Size length) {
  return {.name = name, .kind = Kind::vector, .element = Element::integer, .written = {length}};
}
constexpr Element element_of(Name workspace) {
  return workspace == WORK ? Element::number : workspace == RWORK ? Element::real : Element::integer;
}
constexpr Parameter scratch(Name name) { return {name, Kind::scratch, element_of(name)}; }
constexpr Parameter workspace(Name name, Size least) {
  return {.name = name, .kind = Kind::workspace, .element = element_of(name), .read = {least}};
}

constexpr Parameter function(Name name) { return {.name = name, .kind = Kind::function}; }

constexpr Parameter others(std::uint8_t in_real, std::uint8_t in_complex) {
  return {.name = INFO, .kind = Kind::others, .counts = {in_real, in_complex}};
}
constexpr Parameter others(std::uint8_t count) { return others(count, count); }

constexpr Index shorter(Call c) { return std::min(c[M], c[N]); }
constexpr Index longer(Call c) { return std::max(c[M], c[N]); }
// Of an order that may be garbage.
constexpr Index squared(Index order) { return std::min<Index>(order, 1 << 28) * std::min<Index>(order, 1 << 28); }
template <int in_real, int in_complex = in_real>
constexpr Index times_n(Call c) {
  return std::array{in_real, in_complex}[is_complex(c.type) ? 1 : 0] * std::max<Index>(c[N], 1);
}
template <Name option, char letter, Name count = N>
constexpr Index only_if(Call c) {
  return c[option] == letter ? c[count] : 0;
}
// Only a query can tell, since it depends on a block size that is the library's own.
constexpr Index unknown(Call /*c*/) { return INT64_MAX; }

constexpr Index order_of_q(Call c) { return c[SIDE] == 'L' ? c[M] : c[N]; }
constexpr Index vectors_for_q(Call c) { return c[SIDE] == 'L' ? c[N] : c[M]; }
constexpr Index equations(Call c) { return c[TRANS] == 'N' ? c[M] : c[N]; }
constexpr Index gels_work(Call c) { return shorter(c) + std::max(shorter(c), c[NRHS]); }

constexpr Index chosen(Call c) { return c[RANGE] == 'I' ? c[IU] - c[IL] + 1 : c[N]; }
constexpr Index syev_work(Call c) { return times_n<3, 2>(c) - 1; }
constexpr Index syevd_rwork(Call c) { return c[JOBZ] == 'V' ? 1 + 5 * c[N] + 2 * squared(c[N]) : c[N]; }
constexpr Index syevd_iwork(Call c) { return c[JOBZ] == 'V' ? 3 + 5 * c[N] : 1; }
constexpr Index syevd_work(Call c) {
  if (c[JOBZ] != 'V') return times_n<2, 1>(c) + 1;
  return is_complex(c.type) ? 2 * c[N] + squared(c[N]) : syevd_rwork(c) + c[N];
}
constexpr Index geev_work(Call c) { return c[JOBVL] == 'N' && c[JOBVR] == 'N' ? times_n<3, 2>(c) : times_n<4, 2>(c); }

template <char letter, Name count>
constexpr Index if_sensed(Call c) {
  return c[SENSE] == letter || c[SENSE] == 'B' ? c[count] : 0;
}
template <char letter>
constexpr Index one_if_sensed(Call c) {
  return std::min<Index>(if_sensed<letter, N>(c), 1);
}
constexpr Index geevx_work(Call c) {
  return times_n<3, 2>(c) + (if_sensed<'V', N>(c) > 0 ? squared(c[N]) + times_n<3, 0>(c) : 0);
}
constexpr Index gges_work(Call c) { return std::max(times_n<8, 2>(c), is_complex(c.type) ? 0 : 6 * c[N] + 16); }
constexpr Index geqp3_work(Call c) { return times_n<3, 1>(c) + 1; }
constexpr Index gelsy_work(Call c) { return shorter(c) + std::max(times_n<3>(c) + 1, 2 * shorter(c) + c[NRHS]); }

// With gesdd's job O, the vectors of the longer side replace A, and the left ones if it is square.
constexpr Index svd_job(Call c, Name side) {
  if (c[JOBZ] == 0) return c[side];
  return c[JOBZ] == 'O' && (side == JOBU) != (c[M] >= c[N]) ? 'S' : c[JOBZ];
}
template <Name side>
constexpr Index singular_vectors(Call c) {
  return svd_job(c, side) == 'A' ? c[side == JOBU ? M : N] : svd_job(c, side) == 'S' ? shorter(c) : 0;
}
constexpr Index rows_of_u(Call c) { return singular_vectors<JOBU>(c) > 0 ? c[M] : 0; }
constexpr Index rows_in_a(Call c) { return svd_job(c, JOBU) == 'O' ? c[M] : svd_job(c, JOBVT) == 'O' ? shorter(c) : 0; }
constexpr Index cols_in_a(Call c) { return svd_job(c, JOBU) == 'O' ? shorter(c) : c[N]; }
constexpr Index gesvd_work(Call c) {
  return is_complex(c.type) ? 2 * shorter(c) + longer(c) : std::max(3 * shorter(c) + longer(c), 5 * shorter(c));
}
constexpr Index gesdd_work(Call c) {
  const Index squares = c[JOBZ] == 'N' ? 0 : (is_complex(c.type) ? 1 : 4) + (c[JOBZ] == 'O' ? 1 : 0);
  return squares * squared(shorter(c)) + (is_complex(c.type) ? 2 : 9) * shorter(c) + longer(c);
}

// Those that many routines have.
inline constexpr Parameter m = size(M), n = size(N), k = size(K), nrhs = size(NRHS);
inline constexpr Parameter uplo = option(UPLO, "LU"), trans = option(TRANS, "NTC"), diag = option(DIAG, "NU");
inline constexpr Parameter norm = option(NORM, "1OI"), jobz = job(JOBZ, "VN"), range = job(RANGE, "AVI");
inline constexpr Parameter jobvl = job(JOBVL, "NV"), jobvr = job(JOBVR, "VN"), sort = option(SORT, "NS");
inline constexpr Parameter pivots = given(IPIV, N, Element::integer), tau = given(TAU, K, Element::number);
inline constexpr Parameter b = in_place(B, {N, NRHS}), rcond = reals(RCOND, 1), rank = integers(RANK, 1);
inline constexpr Parameter work = scratch(WORK), iwork = scratch(IWORK), rwork = scratch(RWORK).if_complex();
inline constexpr Parameter any_work = workspace(WORK, unknown);
// R leaves garbage in those that RANGE does not ask for.
inline constexpr Parameter vl = real(VL, only_if<RANGE, 'V'>), vu = real(VU, only_if<RANGE, 'V'>);
inline constexpr Parameter il = integer(IL, only_if<RANGE, 'I'>), iu = integer(IU, only_if<RANGE, 'I'>);
inline constexpr Parameter hermitian_a = input(A, {N, N, hermitian}).destroyed();
inline constexpr Parameter a_to_vectors = hermitian_a.becomes({only_if<JOBZ, 'V'>, N});
inline constexpr Parameter definite_b = in_place(B, {N, N, hermitian}), z = output(Z, {only_if<JOBZ, 'V'>, chosen});
inline constexpr Parameter ifail = integers(IFAIL, only_if<JOBZ, 'V'>);
inline constexpr Parameter w = numbers(W, N), wi = numbers(WI, N).if_real();
inline constexpr Parameter left = output(VL, {only_if<JOBVL, 'V'>, N}), right = output(VR, {only_if<JOBVR, 'V'>, N});
inline constexpr Parameter svd_a = input(A, {M, N}).destroyed().becomes({rows_in_a, cols_in_a}), s = reals(S, shorter);
inline constexpr Parameter u = output(U, {rows_of_u, singular_vectors<JOBU>});
inline constexpr Parameter vt = output(VT, {singular_vectors<JOBVT>, N});
inline constexpr Parameter least_squares_b = input(B, {M, NRHS}).becomes({longer, NRHS});
inline constexpr Parameter column_order = given(JPVT, N, Element::integer).becomes({N});
inline constexpr Parameter symmetric_a = in_place(A, {N, N, triangle}), ldl = input(A, {N, N, triangle});
inline constexpr Parameter ldl_of_hermitian = input(A, {N, N, hermitian}), ipiv = integers(IPIV, N);
inline constexpr Parameter select = function(SELECT), sdim = integers(SDIM, 1), bwork = scratch(BWORK);
inline constexpr Parameter sense = option(SENSE, "NEVB"), vs = output(VS, {only_if<JOBVS, 'V'>, N});
inline constexpr Parameter alpha = numbers(ALPHA, N), alphai = numbers(ALPHAI, N).if_real(), beta = numbers(BETA, N);
// clang-format off
inline constexpr std::initializer_list<Parameter> of_ggev{
    jobvl, jobvr, n, input(A, {N, N}).destroyed(), input(B, {N, N}).destroyed(), alpha, alphai, beta, left, right,
    workspace(WORK, times_n<8, 2>), rwork};
inline constexpr std::initializer_list<Parameter> of_gges{
    job(JOBVL, "VN"), jobvr, sort, select, n, in_place(A, {N, N}), in_place(B, {N, N}), sdim, alpha, alphai, beta,
    left, right, workspace(WORK, gges_work), rwork, bwork};
// clang-format on

// A solve with given factors has the least to do, and the symmetric eigenproblems and gesvd have the most.
inline constexpr TinyOrder light{384, 768}, usual{}, heavy{64};
// The work on a band may grow only as its order does.
inline constexpr TinyOrder watched{32}, sparse{512};

inline constexpr std::string_view not_schur = "call a whole driver, such as gees or geev";
inline constexpr std::string_view not_pencils = "call a whole driver, such as gges or ggev";
inline constexpr std::string_view not_refined =
    "solve with gesv, posv or sysv, and estimate the condition with gecon, pocon or sycon";
inline constexpr std::string_view not_packed = "store the matrix in full";
inline constexpr std::string_view not_by_parts = "call a whole driver, such as syevd, sygvd or gesdd";
inline constexpr std::string_view not_plain_qr = "use geqrf and ormqr, on the transpose if need be";
inline constexpr std::string_view only_cores = "only a faster processor, or smaller problems, would help";

// clang-format off
inline constexpr Description table[] = {  // NOLINT(modernize-avoid-c-arrays): std::to_array would not keep the lists
    {"getrf", "getrf", {m, n, in_place(A, {M, N}), integers(IPIV, shorter)}},
    {"getrs", "getrs", {trans, n, nrhs, input(A, {N, N, lu_factors}), pivots, b}, light},
    {"gesv", "gesv", {n, nrhs, in_place(A, {N, N}), integers(IPIV, N), b}},
    {"getri", "getri", {n, input(A, {N, N, lu_factors}).becomes({N, N}), pivots, workspace(WORK, N)}},

    {"potrf", "potrf", {uplo, n, in_place(A, {N, N, hermitian})}},
    {"potrs", "potrs", {uplo, n, nrhs, input(A, {N, N, triangle}), b}, light},
    {"posv", "posv", {uplo, n, nrhs, in_place(A, {N, N, hermitian}), b}},
    {"potri", "potri", {uplo, n, input(A, {N, N, triangle}).becomes({N, N, hermitian})}},
    {"pstrf", "pstrf", {uplo, n, in_place(A, {N, N, hermitian}), integers(JPVT, N), rank, real(TOL), work}},

    {"sytrf", "sytrf", {uplo, n, symmetric_a, ipiv, workspace(WORK, 1)}},
    {"", "hetrf", {uplo, n, in_place(A, {N, N, hermitian}), ipiv, workspace(WORK, 1)}},
    {"sytrs", "sytrs", {uplo, n, nrhs, ldl, pivots, b}, light},
    {"", "hetrs", {uplo, n, nrhs, ldl_of_hermitian, pivots, b}, light},
    {"sysv", "sysv", {uplo, n, nrhs, symmetric_a, ipiv, b, workspace(WORK, 1)}},
    {"", "hesv", {uplo, n, nrhs, in_place(A, {N, N, hermitian}), ipiv, b, workspace(WORK, 1)}},
    {"sytri", "sytri", {uplo, n, symmetric_a, pivots, work}},
    {"", "hetri", {uplo, n, in_place(A, {N, N, hermitian}), pivots, work}},

    {"trtrs", "trtrs", {uplo, trans, diag, n, nrhs, input(A, {N, N, triangle}), b}, light},
    {"trtri", "trtri", {uplo, diag, n, in_place(A, {N, N, triangle})}},

    {"gecon", "gecon", {norm, n, input(A, {N, N, lu_factors}), real(ANORM), rcond, work, iwork.if_real(), rwork}},
    {"pocon", "pocon", {uplo, n, input(A, {N, N, triangle}), real(ANORM), rcond, work, iwork.if_real(), rwork}},
    {"sycon", "sycon", {uplo, n, ldl, pivots, real(ANORM), rcond, work, iwork.if_real()}},
    {"", "hecon", {uplo, n, ldl_of_hermitian, pivots, real(ANORM), rcond, work}},
    {"trcon", "trcon", {norm, uplo, diag, n, input(A, {N, N, triangle}), rcond, work, iwork.if_real(), rwork}},

    {"geqrf", "geqrf", {m, n, in_place(A, {M, N}), numbers(TAU, shorter), workspace(WORK, N)}},
    {"orgqr", "ungqr", {m, n, k, input(A, {M, K, reflectors}).becomes({M, N}), tau, workspace(WORK, N)}},
    {"ormqr", "unmqr", {option(SIDE, "LR"), option(TRANS, "NH"), m, n, k, input(A, {order_of_q, K, reflectors}), tau,
                        in_place(C, {M, N}), workspace(WORK, vectors_for_q)}},
    {"gels", "gels", {option(TRANS, "NH"), m, n, nrhs, in_place(A, {M, N}),
                      input(B, {equations, NRHS}).becomes({longer, NRHS}), workspace(WORK, gels_work)}},
    {"geqrt", "geqrt", {m, n, integer(NB), in_place(A, {M, N}), output(T, {NB, shorter}), work}},
    {"gemqrt", "gemqrt", {option(SIDE, "LR"), option(TRANS, "NH"), m, n, k, integer(NB),
                          input(A, {order_of_q, K, reflectors}), input(T, {NB, K}), in_place(C, {M, N}), work}},
    {"geqp3", "geqp3", {m, n, in_place(A, {M, N}), column_order, numbers(TAU, shorter), workspace(WORK, geqp3_work),
                        rwork}},
    {"gelsy", "gelsy", {m, n, nrhs, in_place(A, {M, N}), least_squares_b, column_order, real(RCOND), rank,
                        workspace(WORK, gelsy_work), rwork}},
    // Its X, N, P, K and QRAUX.
    {"qrdc2", "", {in_place(A, {M, N}), m, n, real(TOL), rank, numbers(TAU, N), column_order, work}},

    {"syev", "heev", {jobz, uplo, n, a_to_vectors, reals(W, N), workspace(WORK, syev_work), rwork}, heavy},
    {"syevd", "heevd", {jobz, uplo, n, a_to_vectors, reals(W, N), workspace(WORK, syevd_work),
                        workspace(RWORK, syevd_rwork).if_complex(), workspace(IWORK, syevd_iwork)}, heavy},
    {"syevr", "heevr", {jobz, range, uplo, n, hermitian_a, vl, vu, il, iu, real(ABSTOL), integers(M, 1), reals(W, N), z,
                        integers(ISUPPZ, times_n<2>), workspace(WORK, times_n<26, 2>),
                        workspace(RWORK, times_n<24>).if_complex(), workspace(IWORK, times_n<10>)}, heavy},
    {"syevx", "heevx", {jobz, range, uplo, n, hermitian_a, vl, vu, il, iu, real(ABSTOL), integers(M, 1), reals(W, N), z,
                        workspace(WORK, times_n<8, 2>), rwork, iwork, ifail}, heavy},
    {"sygv", "hegv", {integer(ITYPE), jobz, uplo, n, a_to_vectors, definite_b, reals(W, N), workspace(WORK, syev_work),
                      rwork}, heavy},
    {"sygvd", "hegvd", {integer(ITYPE), jobz, uplo, n, a_to_vectors, definite_b, reals(W, N),
                        workspace(WORK, syevd_work), workspace(RWORK, syevd_rwork).if_complex(),
                        workspace(IWORK, syevd_iwork)}, heavy},
    {"sygvx", "hegvx", {integer(ITYPE), jobz, range, uplo, n, hermitian_a, definite_b, vl, vu, il, iu, real(ABSTOL),
                        integers(M, 1), reals(W, N), z, workspace(WORK, times_n<8, 2>), rwork, iwork, ifail}, heavy},

    {"geev", "geev", {jobvl, jobvr, n, input(A, {N, N}).destroyed(), w, wi, left, right, workspace(WORK, geev_work),
                      rwork}},
    {"geevx", "geevx", {option(BALANC, "NBPS"), jobvl, jobvr, sense, n, in_place(A, {N, N}), w, wi, left, right,
                        integers(ILO, 1), integers(IHI, 1), reals(SCALE, N), reals(ABNRM, 1),
                        reals(RCONDE, if_sensed<'E', N>), reals(RCONDV, if_sensed<'V', N>), workspace(WORK, geevx_work),
                        iwork.if_real(), rwork}},
    {"gees", "gees", {job(JOBVS, "VN"), sort, select, n, in_place(A, {N, N}), sdim, w, wi, vs,
                      workspace(WORK, times_n<3, 2>), rwork, bwork}},
    {"geesx", "geesx", {job(JOBVS, "VN"), sort, select, sense, n, in_place(A, {N, N}), sdim, w, wi, vs,
                        reals(RCONDE, one_if_sensed<'E'>), reals(RCONDV, one_if_sensed<'V'>),
                        workspace(WORK, times_n<3, 2>), workspace(IWORK, 1).if_real(), rwork, bwork}},
    {"ggev", "ggev", of_ggev, heavy},
    {"ggev3", "ggev3", of_ggev, heavy},
    {"gges", "gges", of_gges, heavy},
    {"gges3", "gges3", of_gges, heavy},
    {"trsyl", "trsyl", {option(TRANS, "NCH"), option(TRANSB, "NCH"), integer(ISGN), m, n, input(A, {M, M, schur_form}),
                        input(B, {N, N, schur_form}), in_place(C, {M, N}), reals(SCALE, 1)}, heavy},

    {"gesvd", "gesvd", {job(JOBU, "SAON"), job(JOBVT, "SAON"), m, n, svd_a, s, u, vt, workspace(WORK, gesvd_work),
                        rwork}, heavy},
    {"gesdd", "gesdd", {job(JOBZ, "SAON"), m, n, svd_a, s, u, vt, workspace(WORK, gesdd_work), rwork, iwork}},
    {"gelsd", "gelsd", {m, n, nrhs, input(A, {M, N}).destroyed(), least_squares_b, s, real(RCOND), rank, any_work,
                        rwork, iwork}},

    // Those that we only watch come last.
    {"gelss", "gelss", {m, n, nrhs, in_place(A, {M, N}), least_squares_b, s, real(RCOND), rank, any_work, rwork},
     watched, "use the driver gelsd"},
    {"gbsv", "gbsv", {n, others(8)}, sparse, only_cores},
    {"gbtrf", "gbtrf", {m, n, others(5)}, sparse, only_cores},
    {"gbtrs", "gbtrs", {others(1), n, others(8)}, sparse, only_cores},
    {"pbsv", "pbsv", {others(1), n, others(6)}, sparse, only_cores},
    {"pbtrf", "pbtrf", {others(1), n, others(3)}, sparse, only_cores},
    {"pbtrs", "pbtrs", {others(1), n, others(6)}, sparse, only_cores},
    {"gtsv", "gtsv", {n, others(6)}, sparse, only_cores},
    {"gttrf", "gttrf", {n, others(5)}, sparse, only_cores},
    {"ptsv", "ptsv", {n, others(5)}, sparse, only_cores},
    {"sysvx", "sysvx", {others(2), n, others(13), any_work, others(1)}, watched, not_refined},
    {"", "hesvx", {others(2), n, others(13), any_work, others(1)}, watched, not_refined},
    {"gesvx", "gesvx", {others(2), n, others(18)}, watched, not_refined},
    {"posvx", "posvx", {others(2), n, others(16)}, watched, not_refined},
    {"ppsv", "ppsv", {others(1), n, others(4)}, watched, not_packed},
    {"pptrf", "pptrf", {others(1), n, others(1)}, watched, not_packed},
    {"spev", "hpev", {others(2), n, others(5, 6)}, watched, not_packed},
    {"spevd", "hpevd", {others(2), n, others(4), any_work, others(2, 4)}, watched, not_packed},
    {"spevx", "hpevx", {others(3), n, others(13, 14)}, watched, not_packed},
    {"spgv", "hpgv", {others(3), n, others(6, 7)}, watched, not_packed},
    {"spgvd", "hpgvd", {others(3), n, others(5), any_work, others(2, 4)}, watched, not_packed},
    {"sbev", "hbev", {others(2), n, others(7, 8)}, watched, only_cores},
    {"sbevd", "hbevd", {others(2), n, others(6), any_work, others(2, 4)}, watched, only_cores},
    {"sbevx", "hbevx", {others(3), n, others(17, 18)}, watched, only_cores},
    {"stev", "", {others(1), n, others(5)}, watched, only_cores},
    {"stevd", "", {others(1), n, others(4), any_work, others(2)}, watched, only_cores},
    {"stevr", "", {others(2), n, others(12), any_work, others(2)}, watched, only_cores},
    {"stebz", "", {others(2), n, others(14)}, watched, only_cores},
    {"stein", "stein", {n, others(11)}, watched, only_cores},
    {"stemr", "stemr", {others(2), n, others(13), any_work, others(2)}, watched, only_cores},
    {"stedc", "stedc", {others(1), n, others(4), any_work, others(2, 4)}, watched, only_cores},
    {"steqr", "steqr", {others(1), n, others(5)}, watched, only_cores},
    {"sytrd", "hetrd", {others(1), n, others(5), any_work}, watched, not_by_parts},
    {"gebrd", "gebrd", {m, n, others(6), any_work}, watched, not_by_parts},
    {"bdsqr", "bdsqr", {others(1), n, others(12)}, watched, not_by_parts},
    {"bdsdc", "", {others(2), n, others(10)}, watched, not_by_parts},
    {"sygst", "hegst", {others(2), n, others(4)}, watched, not_by_parts},
    {"gebal", "gebal", {option(BALANC, "BNPS"), n, in_place(A, {N, N}), integers(ILO, 1), integers(IHI, 1),
                        reals(SCALE, N)}, watched, only_cores},
    {"gehrd", "gehrd", {n, others(5), any_work}, watched, not_schur},
    {"orghr", "unghr", {n, others(5), any_work}, watched, not_schur},
    {"hseqr", "hseqr", {others(2), n, others(8, 7), any_work}, watched, not_schur},
    {"trevc", "trevc", {others(3), n, others(9, 10)}, watched, not_schur},
    {"trevc3", "trevc3", {others(3), n, others(8), any_work, others(0, 2)}, watched, not_schur},
    {"trsen", "trsen", {others(3), n, others(9, 8), any_work, others(2, 0)}, watched, not_schur},
    {"trsna", "trsna", {others(3), n, others(13)}, watched, only_cores},
    {"gghrd", "gghrd", {others(2), n, others(10)}, watched, not_pencils},
    {"hgeqz", "hgeqz", {others(3), n, others(13, 12), any_work, others(0, 1)}, watched, not_pencils},
    {"tgsyl", "tgsyl", {others(2), m, n, others(14), any_work, others(1)}, watched, not_pencils},
    {"gerqf", "gerqf", {m, n, others(3), any_work}, watched, not_plain_qr},
    {"gelqf", "gelqf", {m, n, others(3), any_work}, watched, not_plain_qr},
    {"geqlf", "geqlf", {m, n, others(3), any_work}, watched, not_plain_qr},
    {"orgrq", "ungrq", {m, n, others(4), any_work}, watched, not_plain_qr},
    {"orglq", "unglq", {m, n, others(4), any_work}, watched, not_plain_qr},
    {"tpqrt", "tpqrt", {m, n, others(9)}, watched, not_plain_qr},
    {"gesvdx", "gesvdx", {others(3), m, n, others(12), any_work, others(1, 2)}, watched, "use the driver gesdd"},
    {"gglse", "gglse", {m, n, others(8), any_work}, watched, only_cores},
    {"ggglm", "ggglm", {n, others(9), any_work}, watched, only_cores},
    {"lauum", "lauum", {others(1), n, others(2)}, watched, only_cores},
};
// clang-format on

}  // namespace terms

using terms::table;

}  // namespace liftblas::lapack
