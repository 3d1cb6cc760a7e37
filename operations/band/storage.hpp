// How the reference holds a band system. Column j of System::a is the part of the matrix's column j that can
// be other than zero:
//
//   a band          its diagonals from the top, as SciPy has them
//   periodic        the same three, wrapping round
//   blocks          the n rows of each of the blocks above, on and below the diagonal
//
// Several lines follow each other, unless they share their matrix. Entries that stand for nothing do not
// count.
#pragma once

#include <optional>

#include "band/band.hpp"
#include "reference.hpp"

namespace shoal::reference::band {

class Storage {
 public:
  explicit Storage(const Problem& problem)
      : block_(problem.has(generator::band::count) ? problem.n() : 1),
        order_(problem.n() * problem[generator::band::count]),
        above_(problem.has(generator::band::ku) ? problem[generator::band::ku] : block_),
        rows_(problem.has(generator::band::kl) ? above_ + problem[generator::band::kl] + 1 : 3 * block_),
        wraps_(problem[generator::band::periodic]) {}

  [[nodiscard]] Index order() const { return order_; }
  [[nodiscard]] Index rows() const { return rows_; }

  /// The row of the matrix that entry (r, j) stands for, if any.
  [[nodiscard]] std::optional<Index> row_of(Index r, Index j) const {
    const Index i = j / block_ * block_ + r - above_;
    if (wraps_) return (i + order_) % order_;
    return i >= 0 && i < order_ ? std::optional(i) : std::nullopt;
  }

  /// Calls visit(r, i, j) for each entry (r, j) that stands for the matrix's (i, j).
  template <class Visit>
  void for_each(Visit visit) const {
    for (Index j = 0; j < order_; ++j) {
      for (Index r = 0; r < rows_; ++r) {
        if (const auto i = row_of(r, j)) visit(r, *i, j);
      }
    }
  }

  /// A periodic matrix needs an order of 3 at least.
  [[nodiscard]] Matrix from_dense(const Matrix& dense) const {
    Matrix a(rows_, order_);
    for_each([&](Index r, Index i, Index j) { a(r, j) = dense(i, j); });
    return a;
  }

 private:
  Index block_;
  Index order_;
  Index above_;
  Index rows_;
  bool wraps_;
};

}  // namespace shoal::reference::band
