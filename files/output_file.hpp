#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

#include "array.hpp"
#include "dtype.hpp"

namespace shoal::files {

/// A C-order .npy file, zero where it is not written. It is made beside its destination and takes that
/// name only on `commit`, so the destination may be an input, and a run that fails leaves it as it was.
class OutputFile {
 public:
  OutputFile(std::string name, const Dtype& dtype, const Shape& shape);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& destination() const { return destination_; }
  /// Whether the destination is that file, under any of its names.
  [[nodiscard]] bool replaces(const std::filesystem::path& file) const;

  /// Consecutive elements of the file's own type.
  template <class T>
  void write(std::int64_t first, std::span<const T> values) {
    write_bytes(data_start_ + first * std::int64_t{sizeof(T)}, std::as_bytes(values));
  }

  /// The step that can still fail for want of space. Close every output before committing any.
  void close();
  void commit();

 private:
  void write_bytes(std::int64_t offset, std::span<const std::byte> bytes);
  void check_stream() const;

  std::string name_;
  std::filesystem::path destination_;
  std::filesystem::path partial_;
  std::ofstream stream_;
  std::string header_;
  std::int64_t data_start_ = 0;
  std::int64_t data_bytes_ = 0;
};

}  // namespace shoal::files
