#include "scalapack/arguments.hpp"

namespace liftblas::scalapack {
namespace {

constexpr std::array workspaces{WORK, RWORK, IWORK};

void list_parameters(Routine routine, FunctionRef<void(std::initializer_list<Name>)> add) {
  switch (routine) {
    case Routine::gemm: return add({TRANSA, TRANSB, M, N, K, ALPHA, A, B, BETA, C});
    case Routine::trsm: return add({SIDE, UPLO, TRANSA, DIAG, M, N, ALPHA, A, B});
    case Routine::potrf: return add({UPLO, N, A, INFO});
    case Routine::trtri: return add({UPLO, DIAG, N, A, INFO});
    case Routine::getrf: return add({M, N, A, IPIV, INFO});
    case Routine::gesv: return add({N, NRHS, A, IPIV, B, INFO});
    case Routine::syevd: return add({JOBZ, UPLO, N, A, W, Z, WORK, RWORK, IWORK, INFO});
    case Routine::syevx: add({JOBZ, RANGE, UPLO, N, A}); break;
    case Routine::sygvx: add({IBTYPE, JOBZ, RANGE, UPLO, N, A, B}); break;
  }
  add({VL, VU, IL, IU, ABSTOL, FOUND, NZ, W, ORFAC, Z, WORK, RWORK, IWORK, IFAIL, ICLUSTR, GAP, INFO});
}

}  // namespace

Arguments::Arguments(Symbol symbol, FunctionRef<void*(std::size_t place)> address_at) : symbol(symbol) {
  list_parameters(symbol.routine, [&](std::initializer_list<Name> names) {
    for (const Name name : names) {
      if (name == RWORK && !is_complex(symbol.type)) continue;
      places_[name] = static_cast<std::uint8_t>(count_ + 1);
      count_ += name < A || name > IWORK ? 1 : name < WORK ? 4 : 2;
    }
  });
  for (std::size_t place = 0; place < count_; ++place) addresses_[place] = address_at(place);
}

char Arguments::letter(Name name) const {
  const char given = *address<char>(name);
  return given >= 'a' ? static_cast<char>(given - 'a' + 'A') : given;
}

Scalar Arguments::scalar(Name name) const {
  return with_type(symbol.type, [&]<class T>(T) { return to_scalar(*address<T>(name)); });
}

Submatrix Arguments::matrix(Name name) const {
  const int* const words = address<int>(name, 3);
  // PBLAS has a second kind, whose first block has sizes of its own.
  const bool is_longer = words[0] == 2 && !has(INFO) && words[4] == words[6] && words[5] == words[7];
  const int* const rest = words + (is_longer ? 6 : 4);
  return {address<std::byte>(name),
          *address<int>(name, 1),
          *address<int>(name, 2),
          {is_longer ? 1 : words[0], words[1], words[2], words[3], rest[0], rest[1], rest[2], rest[3], rest[4]}};
}

void Arguments::set_matrix(Name name, const Submatrix& matrix) {
  std::size_t later = 0;
  for (const void* const address :
       std::array<const void*, 4>{matrix.data, &matrix.row, &matrix.col, &matrix.descriptor})
    set_address(name, later++, address);
}

Index Arguments::least_size() const {
  Index least = integer(N);
  for (const Name size : {M, K}) least = has(size) ? std::min(least, integer(size)) : least;
  return least;
}

bool Arguments::is_query() const {
  return std::ranges::any_of(workspaces, [&](Name name) { return has(name) && *address<int>(name, 1) == -1; });
}

Arguments Arguments::as_query() const {
  static constexpr int query = -1;
  Arguments call = *this;
  for (const Name name : workspaces) {
    if (has(name)) call.set_address(name, 1, &query);
  }
  return call;
}

}  // namespace liftblas::scalapack
