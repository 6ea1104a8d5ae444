// Heavy routines that always run on the CPU. They are timed for a report, and otherwise left alone.
#pragma once

#include "lapack/symbols.hpp"

namespace liftblas::lapack {

struct WatchedStem : Stem {
  // What a program could use instead.
  std::string_view way_round;
};

inline constexpr std::string_view instead_of_schur = "where the matrix is symmetric, work from its eigenvectors";
inline constexpr std::string_view instead_of_pencils =
    "use the symmetric solver if B is definite, or the eigenproblem of B^-1 A if B is well-conditioned";
inline constexpr std::string_view instead_of_least_squares = "use the driver gelsd";
inline constexpr std::string_view instead_of_indefinite = "solve it as a general matrix, by LU";

inline constexpr auto watched_stems = std::to_array<WatchedStem>({
    {{"geevx", "geevx", "BNVNnalv'valalvvvvvvwqvx"}, "use geev, or the symmetric solver if the matrix is symmetric"},
    {{"gees", "gees", "VNvnalvv'valwq*vvx"}, instead_of_schur},
    {{"geesx", "geesx", "VNvNnalvv'valvvwqv'qvx"}, instead_of_schur},
    {{"gehrd", "gehrd", "niialvwqx"}, instead_of_schur},
    {{"trsyl", "trsyl", "NNimmalalalvx"}, instead_of_schur},
    {{"ggev", "ggev", "NVnalalv'vvalalwq*vx"}, instead_of_pencils},
    {{"gges", "gges", "VVNvnalalvv'vvalalwq*vvx"}, instead_of_pencils},
    {{"geqp3", "geqp3", "mmalvvwq*vx"}, "use QR without pivoting, or the SVD where the rank matters"},
    {{"gelsy", "gelsy", "mmmalalvrvwq*vx"}, instead_of_least_squares},
    {{"gelss", "gelss", "mmmalalvrvwq*vx"}, instead_of_least_squares},
    {{"sytrf", "sytrf", "Lnalvwqx"}, instead_of_indefinite},
    {{"sytrf", "hetrf", "Lnalvwqx"}, instead_of_indefinite},
    {{"pstrf", "pstrf", "Lnalvvrvx"}, "use Cholesky without pivoting, or the eigenvectors where the rank matters"},
});

using WatchedSymbol = SymbolIn<watched_stems>;

}  // namespace liftblas::lapack
