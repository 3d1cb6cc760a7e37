#include "npy.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "excerpt.hpp"
#include "refuse.hpp"

namespace shoal::files {
namespace {

/// The little of Python's literal syntax that a header uses.
class Literal {
 public:
  Literal(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  /// Calls `item` at each member of a list with commas between, and perhaps after, its members.
  template <class Item>
  void list(std::string_view open, std::string_view close, Item item) {
    if (!accept(open)) fail(excerpt(open));
    while (!accept(close)) {
      item();
      if (accept(close)) return;
      if (!accept(",")) fail("',' or " + excerpt(close));
    }
  }

  std::string_view string() {
    skip_space();
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t close = opens ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (close == std::string_view::npos) fail("a string in quotes");
    const std::string_view value = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return value;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (accept("False")) return false;
    fail("True or False");
  }

  Shape shape() {
    Shape extents;
    list("(", ")", [&] {
      skip_space();
      std::int64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc() || extent < 0) fail("a size from 0 to 2^63 - 1");
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2 marked its long integers.
      extents.push_back(extent);
    });
    return extents;
  }

  void finish() {
    skip_space();
    if (!rest_.empty()) fail("its end");
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    const std::string_view found = rest_.substr(0, rest_.find_last_not_of(" \n") + 1);
    refuse("{}: the .npy header is damaged: expected {} at {}", file_, wanted, excerpt(found));
  }

 private:
  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view rest_;
  std::string_view file_;
};

class NpyArray final : public Array {
 public:
  NpyArray(std::istream& stream, const std::string& name) : stream_(stream) {
    info_.name = name;
    size_ = stream_.seekg(0, std::ios::end).tellg();
    stream_.seekg(0);
    parse_header(read_header());
    check_size();
  }

  [[nodiscard]] const ArrayInfo& info() const override { return info_; }

  // The blocks lie alike in C's order and in Fortran's.
  void load(std::optional<std::int64_t> blocks) override {
    if (!blocks) return;
    const std::int64_t order = info_.shape.at(0);
    std::vector<Value> line(order);
    for (std::int64_t i = 0; i < order; ++i) {
      read(i * order, line);
      for (std::int64_t j = 0; j < order; ++j) {
        if (line[j] != 0.0 && i / *blocks != j / *blocks) ++info_.dropped;
      }
    }
  }

  void read(std::int64_t first, std::span<Value> values) override {
    bytes_.resize(values.size() * dtype_.bytes);
    stream_.seekg(data_start_ + first * dtype_.bytes);
    if (!stream_.read(bytes_.data(), std::ssize(bytes_))) {
      refuse("{}: cannot read element {}; did the file change meanwhile?", info_.name, first);
    }
    dtype_.decode(bytes_.data(), dtype_.swapped, values);
  }

 private:
  std::string header_bytes(std::int64_t count) {
    if (count > size_ - data_start_) {
      refuse("{}: truncated: the .npy header needs {} bytes, but the file has {}", info_.name,
             data_start_ + count, size_);
    }
    std::string bytes(count, '\0');
    stream_.read(bytes.data(), count);
    data_start_ += count;
    return bytes;
  }

  std::int64_t header_integer(int bytes) {
    std::int64_t value = 0;
    int shift = 0;
    for (const char byte : header_bytes(bytes)) {
      value |= std::int64_t{static_cast<unsigned char>(byte)} << shift;
      shift += 8;
    }
    return value;
  }

  std::string read_header() {
    if (const std::string magic = header_bytes(npy_magic.size()); magic != npy_magic) {
      refuse("{}: starts with {}, but a .npy file starts with {}", info_.name, excerpt(magic),
             excerpt(npy_magic));
    }
    const std::int64_t major = header_integer(1);
    const std::int64_t minor = header_integer(1);
    if (major < 1 || major > 3 || minor != 0) {
      refuse("{}: .npy version {}.{} is not one of 1.0, 2.0 and 3.0", info_.name, major, minor);
    }
    return header_bytes(header_integer(major == 1 ? 2 : 4));
  }

  void parse_header(std::string_view text) {
    Literal literal(text, info_.name);
    std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
    literal.list("{", "}", [&] {
      const std::string_view key = literal.string();
      if (std::erase(missing, key) == 0) {
        refuse("{}: unexpected key {}; a .npy header has 'descr', 'fortran_order' and 'shape', once each",
               info_.name, excerpt(key));
      }
      if (!literal.accept(":")) literal.fail("':'");
      if (key == "descr") dtype_ = parse_descr(literal);
      if (key == "fortran_order") info_.fortran_order = literal.boolean();
      if (key == "shape") info_.shape = literal.shape();
    });
    literal.finish();
    if (!missing.empty()) refuse("{}: the .npy header has no '{}'", info_.name, missing.front());
    info_.type = dtype_.type;
  }

  Dtype parse_descr(Literal& literal) const {
    if (literal.accept("[")) {
      refuse("{}: the dtype is structured; save one numeric field of the array", info_.name);
    }
    const std::string_view descr = literal.string();
    if (const std::optional<Dtype> dtype = parse_dtype(descr)) return *dtype;
    refuse(
        "{}: dtype {} is not supported; convert the array with astype to bool, an integer, float16, "
        "float32, float64, complex64 or complex128",
        info_.name, excerpt(descr));
  }

  // Spare bytes are refused too: under a wrong dtype or shape they would be silently misread.
  void check_size() const {
    const std::optional<std::int64_t> needed = size_of(info_.shape, dtype_.bytes);
    const std::int64_t held = size_ - data_start_;
    if (needed == held) return;
    refuse("{}: {}: shape {} of '{}' takes {} bytes, but {} follow the header", info_.name,
           needed && *needed < held ? "too long" : "truncated", shape_text(info_.shape), dtype_.code,
           needed ? std::to_string(*needed) : "more than 2^63", held);
  }

  std::istream& stream_;
  ArrayInfo info_;
  Dtype dtype_;
  std::int64_t size_ = 0;
  std::int64_t data_start_ = 0;
  std::vector<char> bytes_;
};

}  // namespace

std::unique_ptr<Array> open_npy(std::istream& stream, const std::string& name) {
  return std::make_unique<NpyArray>(stream, name);
}

std::string npy_header(const Dtype& dtype, const Shape& shape) {
  constexpr std::size_t alignment = 64;  // of the data, so that it can be mapped
  constexpr std::size_t preamble = npy_magic.size() + 4;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", descr_of(dtype),
                                 shape_text(shape));
  text.append(alignment - 1 - (preamble + text.size()) % alignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(text.size()),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic) + version_and_length + text;
}

}  // namespace shoal::files
