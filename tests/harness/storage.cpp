#include "storage.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "elements.hpp"

namespace shoal::test {

namespace {

constexpr std::byte padding{0xff};

}  // namespace

Storage::Place Storage::packed_place(const generator::Shape& shape) const {
  const bool by_rows = shape.layout.kind() == Layout::Kind::row_major;
  const Index ld = ld_in_memory(shape.layout, shape.rows, shape.columns) * size_;
  return {.rows = shape.rows,
          .columns = shape.columns,
          .row_step = by_rows ? ld : size_,
          .column_step = by_rows ? size_ : ld};
}

Storage::Storage(const generator::Shape& shape, Index batch, const Spacing& spacing)
    : element_(shape.element),
      indirect_(shape.layout.kind() == Layout::Kind::pointers),
      ld_(ld_at_launch(shape.layout, shape.rows, shape.columns)) {
  const Layout::Kind kind = shape.layout.kind();
  Place place = packed_place(shape);
  Index system_bytes =
      spacing.gap * size_ +
      (kind == Layout::Kind::row_major ? place.row_step * place.rows : place.column_step * place.columns);
  Index stride = system_bytes / size_;
  if (kind == Layout::Kind::interleaved) {
    stride = batch + spacing.gap;
    system_bytes = size_;
    place.row_step *= stride;
    place.column_step *= stride;
  }
  if (spacing.gap != 0 && kind != Layout::Kind::shared) stride_ = stride;

  origin_ =
      spacing.offset * (element_ == ElementType::c64 || element_ == ElementType::c128 ? size_ / 2 : size_);
  // Each matrix behind a pointer gets an alignment of its own, and they lie in any order.
  if (indirect_) system_bytes += origin_;
  places_.assign(kind == Layout::Kind::shared ? 1 : batch, place);
  const std::vector<Index> order = Random(std::to_string(system_bytes)).permutation(indirect_ ? batch : 0);
  for (Index k = 0; k < matrices(); ++k)
    places_[k].start = origin_ + (indirect_ ? order[k] : k) * system_bytes;
  make_room();
}

Storage::Storage(std::span<const generator::Shape> shapes, std::span<const Index> offsets)
    : element_(shapes.front().element), indirect_(shapes.front().layout.kind() == Layout::Kind::pointers) {
  for (std::size_t k = 0; k < shapes.size(); ++k)
    places_.emplace_back(packed_place(shapes[k])).start = offsets[k] * size_;
  make_room();
}

void Storage::make_room() {
  Index end = 0;
  for (const Place& place : places_) {
    if (place.rows * place.columns == 0) continue;
    end = std::max(end, place.start + (place.rows - 1) * place.row_step +
                            (place.columns - 1) * place.column_step + size_);
  }
  sent_.assign(end, padding);
}

template <class Visit>
void Storage::for_each_entry(Index k, Visit visit) const {
  const Place& place = places_[k];
  for (Index j = 0; j < place.columns; ++j) {
    for (Index i = 0; i < place.rows; ++i)
      visit(i, j, place.start + i * place.row_step + j * place.column_step);
  }
}

void Storage::set(Index k, const Matrix& matrix) {
  if (matrix.rows() != places_[k].rows || matrix.columns() < places_[k].columns)
    throw std::logic_error("the test's matrix does not fill the operand");
  for_each_entry(k,
                 [&](Index i, Index j, Index byte) { write_element(element_, matrix(i, j), &sent_[byte]); });
}

void Storage::fill(Value value) {
  for (Index k = 0; k < matrices(); ++k)
    for_each_entry(k, [&](Index, Index, Index byte) { write_element(element_, value, &sent_[byte]); });
}

Matrix Storage::read(const std::vector<std::byte>& bytes, Index k) const {
  Matrix matrix(places_[k].rows, places_[k].columns);
  for_each_entry(k,
                 [&](Index i, Index j, Index byte) { matrix(i, j) = read_element(element_, &bytes[byte]); });
  return matrix;
}

void Storage::upload(const Engine& engine) {
  if (sent_.empty()) return;
  std::byte* const base = elements_.emplace(engine, sent_).data();
  address_ = base + origin_;
  if (!indirect_) return;
  std::vector<std::byte*> addresses(places_.size());
  std::ranges::transform(places_, addresses.begin(), [&](const Place& place) { return base + place.start; });
  address_ = pointers_.emplace(engine, addresses).data();
}

void Storage::download() {
  if (elements_) received_ = elements_->to_vector();
  elements_.reset();
  pointers_.reset();
  address_ = nullptr;
}

Operand Storage::operand(bool writable) const {
  if (address_ == nullptr) return {};
  return operand_at(element_, address_,
                    {.writable = writable, .indirect = indirect_, .stride = stride_, .ld = ld_});
}

bool Storage::padding_unchanged() const {
  std::vector<std::byte> rest = received_;
  for (Index k = 0; k < matrices(); ++k)
    for_each_entry(k, [&](Index, Index, Index byte) { std::fill_n(&rest[byte], size_, padding); });
  return std::ranges::count(rest, padding) == std::ssize(sent_);
}

}  // namespace shoal::test
