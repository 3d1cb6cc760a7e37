// One operand of a batch in a device's memory. The addresses follow Layout's documentation, not its code.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

#include "matrix.hpp"

namespace shoal::test {

/// What a caller decides about an operand at launch.
struct Spacing {
  Index gap = 0;     // elements added to the default batch stride; at 0, no stride is passed
  Index offset = 0;  // real numbers before the first element, so an odd one splits a complex alignment
};

std::string to_text(const Spacing& spacing);

struct Extents {
  Index batch = 0;
  Index rows = 0;
  Index columns = 0;
};

/// The buffer ends with the last element, and whatever lies between the elements is NaN.
class Storage {
 public:
  Storage(Type type, const Layout& layout, const Extents& extents, const Spacing& spacing = {});

  /// The batch, or 1 if the layout is shared.
  [[nodiscard]] Index matrices() const { return std::ssize(starts_); }
  void set(Index k, const Matrix& matrix);
  /// As of the last download.
  [[nodiscard]] Matrix get(Index k) const;

  void upload(const Engine& engine);
  [[nodiscard]] Operand readable() const { return operand(false); }
  [[nodiscard]] Operand writable() const { return operand(true); }
  /// Also frees the device's copy.
  void download();

  [[nodiscard]] bool unchanged() const { return received_ == sent_; }
  [[nodiscard]] bool padding_unchanged() const;

 private:
  [[nodiscard]] Index byte_of(Index k, Index i, Index j) const;
  [[nodiscard]] Operand operand(bool writable) const;

  Type type_;
  Layout::Kind kind_;
  Extents extents_;
  Index row_step_ = 1;  // in elements
  Index column_step_ = 0;
  std::optional<Index> stride_;
  std::vector<Index> starts_;  // in bytes
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
  std::optional<Buffer<std::byte>> elements_;
  std::optional<Buffer<std::byte*>> pointers_;
  void* address_ = nullptr;
};

}  // namespace shoal::test
