#include "random.hpp"

#include <cstdint>
#include <numeric>
#include <utility>

#include "problem/problem.hpp"

namespace shoal::reference {

namespace {

std::mt19937_64 seeded(std::string_view seed) {
  std::seed_seq sequence(seed.begin(), seed.end());
  return std::mt19937_64(sequence);
}

}  // namespace

Random::Random(std::string_view seed) : bits_(seeded(seed)) {}

Index Random::between(Index low, Index high) {
  return low + static_cast<Index>(bits_() % static_cast<std::uint64_t>(high - low + 1));
}

double Random::real() { return static_cast<double>(bits_() >> 11U) * 0x1p-52 - 1; }

std::vector<Index> Random::permutation(Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[between(0, i)]);
  return order;
}

Matrix Random::shuffled_rows(Matrix matrix) {
  for (Index i = matrix.rows() - 1; i > 0; --i) matrix.swap_rows(i, between(0, i));
  return matrix;
}

Value Random::unit(Type type) {
  const double sign = coin() ? 1 : -1;
  return generator::is_complex(type) && coin() ? Value(0, sign) : Value(sign, 0);
}

Matrix Random::matrix(Type type, Index rows, Index columns) {
  Matrix result(rows, columns);
  for (Value& value : result.values()) value = Value{real(), real()};
  return rounded(type, std::move(result));
}

Matrix Random::integers(Type type, Index rows, Index columns) {
  const auto part = [this] {
    const auto size = static_cast<double>(between(1, 99));
    return coin() ? size : -size;
  };
  Matrix result(rows, columns);
  for (Value& value : result.values()) value = Value{part(), part()};
  return rounded(type, std::move(result));
}

}  // namespace shoal::reference
