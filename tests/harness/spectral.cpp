#include "spectral.hpp"

#include <cmath>
#include <vector>

namespace shoal::test {
namespace {

double entry_of_pair(Index k, Index e) { return e % 3 == 0 ? static_cast<double>(k + 2) : 1; }

std::vector<double> all_pairs() {
  std::vector<double> entries(4 * Pairs::count);
  for (Index e = 0; e < std::ssize(entries); ++e) entries[e] = entry_of_pair(e / 4, e % 4);
  return entries;
}

}  // namespace

Matrix repeated(const Matrix& block, Index rows, Index columns) {
  Matrix a(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) {
      if (i / block.rows() == j / block.columns()) a(i, j) = block(i % block.rows(), j % block.columns());
    }
  }
  return a;
}

Pairs::Pairs() : a(engine(), all_pairs()) {}

Index Pairs::faults(const Buffer<double>& values, const Buffer<double>& u, const Buffer<double>& v,
                    bool descending) {
  const std::vector<double> found = values.to_vector();
  const std::vector<double> left = u.to_vector();
  const std::vector<double> right = v.to_vector();
  Index faults = 0;
  for (Index k = 0; k < count; ++k) {
    const auto near = [&](double x, double y) {
      return std::abs(x - y) <= 30 * 0x1p-53 * static_cast<double>(k + 3);
    };
    bool good = near(found[2 * k + (descending ? 1 : 0)], static_cast<double>(k + 1)) &&
                near(found[2 * k + (descending ? 0 : 1)], static_cast<double>(k + 3));
    for (Index e = 0; e < 4; ++e) {
      const auto term = [&](Index j) {
        return left[4 * k + 2 * j + e % 2] * found[2 * k + j] * right[4 * k + 2 * j + e / 2];
      };
      good = good && near(term(0) + term(1), entry_of_pair(k, e));
    }
    faults += good ? 0 : 1;
  }
  return faults;
}

}  // namespace shoal::test
