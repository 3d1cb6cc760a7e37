#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include <shoal/engine.hpp>
#include <shoal/error.hpp>
#include <shoal/stream.hpp>

namespace shoal {

namespace detail {

class Backend;

class Memory {
 public:
  Memory(const Engine& engine, std::size_t count, std::size_t element_bytes);
  Memory(Memory&&) = default;
  Memory& operator=(Memory&&) = default;

  [[nodiscard]] void* data() const { return data_.get(); }
  [[nodiscard]] std::size_t bytes() const { return data_ ? bytes_ : 0; }
  void upload(std::span<const std::byte> from, Stream stream);
  void download(std::span<std::byte> to, Stream stream) const;

 private:
  std::shared_ptr<const Backend> backend_;
  std::shared_ptr<void> data_;
  std::size_t bytes_ = 0;
};

}  // namespace detail

/// An array in the memory of an engine's device, for programs that use no CUDA runtime. Move-only.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);
  static constexpr std::size_t element_bytes =
      sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer

 public:
  /// `size` elements, not initialised.
  Buffer(const Engine& engine, std::size_t size) : memory_(engine, size, element_bytes) {}
  /// A copy of `values`.
  Buffer(const Engine& engine, std::span<const T> values) : Buffer(engine, values.size()) { upload(values); }

  [[nodiscard]] T* data() { return static_cast<T*>(memory_.data()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_.data()); }
  [[nodiscard]] std::size_t size() const { return memory_.bytes() / element_bytes; }

  // Copies start at the buffer's first element, follow the stream's earlier work, and finish before they
  // return.
  void upload(std::span<const T> values, Stream stream = {}) {
    memory_.upload(std::as_bytes(values), stream);
  }
  void download(std::span<T> values, Stream stream = {}) const {
    memory_.download(std::as_writable_bytes(values), stream);
  }
  [[nodiscard]] std::vector<T> to_vector(Stream stream = {}) const try {
    std::vector<T> values(size());
    download(values, stream);
    return values;
  } catch (const std::bad_alloc&) {
    throw Error(Error::Kind::out_of_memory, "the host ran out of memory while copying a buffer");
  }

 private:
  detail::Memory memory_;
};

template <class T>
Buffer(const Engine&, const std::vector<T>&) -> Buffer<T>;

}  // namespace shoal
