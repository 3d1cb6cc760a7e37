// One rank's part of a matrix: its blocks, joined into one column-major array in the device's memory.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "elements.hpp"
#include "site.hpp"

namespace shoal::large {

/// It is a handle, so the entries of a const one can be written.
class Part {
 public:
  /// Collective. Zeros.
  Part(Site& site, Type type, Index rows, Index columns);
  Part(Part&&) = default;
  Part& operator=(Part&&) = default;

  /// Refuses a matrix that was moved from.
  static Part& of(const Matrix& matrix);
  static Matrix whole(Part part);

  [[nodiscard]] Site& site() const { return *site_; }
  [[nodiscard]] const Ranks& ranks() const { return site_->ranks(); }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const Axis& rows() const { return rows_; }
  [[nodiscard]] const Axis& columns() const { return columns_; }
  [[nodiscard]] Index m() const { return rows_.size; }
  [[nodiscard]] Index n() const { return columns_.size; }
  [[nodiscard]] Index order() const { return std::min(m(), n()); }
  [[nodiscard]] bool empty() const { return order() == 0; }
  /// Such as "a 3 x 2 f64 matrix".
  [[nodiscard]] std::string text() const;

  [[nodiscard]] void* data() const { return memory_.get(); }
  [[nodiscard]] Index ld() const { return std::max<Index>(rows_.own_size(), 1); }
  [[nodiscard]] int owner(Index i, Index j) const { return rows_.owner(i) + rows_.parts * columns_.owner(j); }
  [[nodiscard]] bool owns(Index i, Index j) const { return rows_.owns(i) && columns_.owns(j); }
  /// Of an entry that this rank owns.
  [[nodiscard]] void* address(Index i, Index j) const;

  /// Every rank's, without values: column by column, or else row by row.
  void for_each_piece(bool by_rows, const std::function<void(const Piece&)>& visit) const;
  [[nodiscard]] Index largest_piece() const { return rows_.longest_stretch() * columns_.longest_stretch(); }

  // Between one of this rank's pieces and packed elements on the host.
  void download(const Piece& piece, void* to) const;
  void upload(const Piece& piece, const void* from) const;

 private:
  std::shared_ptr<Site> site_;
  Type type_;
  Axis rows_;
  Axis columns_;
  Memory memory_;
};

}  // namespace shoal::large
