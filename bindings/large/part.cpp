#include "part.hpp"

#include "array.hpp"
#include "refuse.hpp"

namespace shoal::large {

Part::Part(Site& site, Type type, Index rows, Index columns)
    : site_(site.shared_from_this()),
      type_(type),
      rows_(site.row_axis(rows)),
      columns_(site.column_axis(columns)) {
  if (std::min(rows, columns) < 0 || std::max(rows, columns) > INT32_MAX)
    refuse("{} is not possible: each size must be from 0 to {}", text(), INT32_MAX);
  const auto bytes = files::size_of({rows_.own_size(), columns_.own_size()}, bytes_of(type));
  memory_ = site.allocate(bytes.value_or(INT64_MAX), text());
}

Part& Part::of(const Matrix& matrix) {
  if (!matrix.part_) refuse("a matrix is used after it was moved from");
  return *matrix.part_;
}

Matrix Part::whole(Part part) { return Matrix(std::make_unique<Part>(std::move(part))); }

std::string Part::text() const {
  return fmt::format("a {} x {} {} matrix", m(), n(), generator::name(type_));
}

void* Part::address(Index i, Index j) const {
  return static_cast<std::byte*>(data()) + (rows_.local(i) + columns_.local(j) * ld()) * bytes_of(type_);
}

void Part::for_each_piece(bool by_rows, const std::function<void(const Piece&)>& visit) const {
  if (empty()) return;
  const std::vector<Stretch> inner = (by_rows ? columns_ : rows_).stretches();
  for (const Stretch& slow : (by_rows ? rows_ : columns_).stretches()) {
    for (const Stretch& fast : inner) {
      const Stretch& down = by_rows ? slow : fast;
      const Stretch& across = by_rows ? fast : slow;
      visit({.row = down.first, .column = across.first, .rows = down.count, .columns = across.count});
    }
  }
}

void Part::download(const Piece& piece, void* to) const {
  const Index width = piece.rows * bytes_of(type_);
  site_->store().copy(Way::to_host, {address(piece.row, piece.column), ld() * bytes_of(type_), to, width,
                                     width, piece.columns});
}

void Part::upload(const Piece& piece, const void* from) const {
  const Index width = piece.rows * bytes_of(type_);
  site_->store().copy(Way::to_device, {from, width, address(piece.row, piece.column), ld() * bytes_of(type_),
                                       width, piece.columns});
}

}  // namespace shoal::large
