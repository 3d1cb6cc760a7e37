// One operand of a batch in a device's memory. The addresses follow Layout's documentation, not its code.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <shoal/shoal.hpp>

#include "terms.hpp"

namespace shoal::test {

/// What a caller decides about an operand at launch.
struct Spacing {
  Index gap = 0;     // elements added to the default batch stride; at 0, no stride is passed
  Index offset = 0;  // real numbers before the first element, so an odd one splits a complex alignment
};

/// The buffer ends with the last element, and whatever lies between the elements is NaN, or -1.
class Storage {
 public:
  Storage(const generator::Shape& shape, Index batch, const Spacing& spacing = {});
  /// For systems of mixed orders, with their offsets in elements.
  Storage(std::span<const generator::Shape> shapes, std::span<const Index> offsets);

  /// The batch, or 1 if the layout is shared.
  [[nodiscard]] Index matrices() const { return std::ssize(places_); }
  void set(Index k, const Matrix& matrix);
  void fill(Value value);
  /// As it was uploaded, and as it was downloaded.
  [[nodiscard]] Matrix before(Index k) const { return read(sent_, k); }
  [[nodiscard]] Matrix after(Index k) const { return read(received_, k); }

  void upload(const Engine& engine);
  [[nodiscard]] void* address() const { return address_; }
  [[nodiscard]] Operand operand(bool writable) const;
  /// Also frees the device's copy.
  void download();

  [[nodiscard]] bool unchanged() const { return received_ == sent_; }
  [[nodiscard]] bool padding_unchanged() const;

 private:
  // In bytes.
  struct Place {
    Index start = 0;
    Index rows = 0;
    Index columns = 0;
    Index row_step = 0;
    Index column_step = 0;
  };

  [[nodiscard]] Place packed_place(const generator::Shape& shape) const;
  void make_room();
  template <class Visit>
  void for_each_entry(Index k, Visit visit) const;
  [[nodiscard]] Matrix read(const std::vector<std::byte>& bytes, Index k) const;

  ElementType element_;
  Index size_ = generator::element_bytes(element_);
  bool indirect_;
  std::optional<Index> ld_;
  std::optional<Index> stride_;
  Index origin_ = 0;  // of what the call is given
  std::vector<Place> places_;
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
  std::optional<Buffer<std::byte>> elements_;
  std::optional<Buffer<std::byte*>> pointers_;
  void* address_ = nullptr;
};

}  // namespace shoal::test
