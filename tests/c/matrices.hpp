#pragma once

#include <vector>

#include <shoal/buffer.hpp>

#include "elements.hpp"
#include "problem/signature.hpp"

namespace shoal::test {

/// A batch of column-major matrices on a device, which has both a stride and an array of pointers. A vector
/// with an increment is one of their rows.
class Matrices {
 public:
  Matrices(const Engine& engine, Type type, const std::vector<reference::Matrix>& values, int padding)
      : ld(static_cast<int>(values[0].rows()) + padding),
        stride(ld * values[0].columns() + padding),
        element_(generator::element_type(type)),
        values_(values),
        bytes_(engine, laid_out(values)),
        pointers_(engine, values.size()) {
    std::vector<void*> addresses(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) addresses[k] = bytes_.data() + at(k, 0, 0);
    pointers_.upload(addresses);
  }

  template <class T>
  [[nodiscard]] T* data() {
    return reinterpret_cast<T*>(bytes_.data());
  }
  template <class T>
  [[nodiscard]] T* const* pointers() const {
    return reinterpret_cast<T* const*>(pointers_.data());
  }

  /// As they are now; none if their padding has been written.
  [[nodiscard]] std::vector<reference::Matrix> now() const {
    const std::vector<std::byte> bytes = bytes_.to_vector();
    std::vector<reference::Matrix> found = values_;
    each(found, [&](reference::Value& entry, std::size_t place) {
      entry = reference::read_element(element_, &bytes[place]);
    });
    if (laid_out(found) != bytes) found.clear();
    return found;
  }

  const int ld;
  const long long stride;

 private:
  [[nodiscard]] std::size_t at(std::size_t k, reference::Index i, reference::Index j) const {
    return (k * stride + j * ld + i) * generator::element_bytes(element_);
  }

  template <class Visit>
  void each(std::vector<reference::Matrix>& all, const Visit& visit) const {
    for (std::size_t k = 0; k < all.size(); ++k) {
      for (reference::Index j = 0; j < all[k].columns(); ++j) {
        for (reference::Index i = 0; i < all[k].rows(); ++i) visit(all[k](i, j), at(k, i, j));
      }
    }
  }

  [[nodiscard]] std::vector<std::byte> laid_out(std::vector<reference::Matrix> all) const {
    std::vector<std::byte> bytes(at(all.size(), 0, 0), std::byte{0xff});
    each(all, [&](reference::Value entry, std::size_t place) {
      reference::write_element(element_, entry, &bytes[place]);
    });
    return bytes;
  }

  ElementType element_;
  std::vector<reference::Matrix> values_;
  Buffer<std::byte> bytes_;
  Buffer<void*> pointers_;
};

}  // namespace shoal::test
