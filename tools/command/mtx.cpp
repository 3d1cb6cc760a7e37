#include "mtx.hpp"

#include <algorithm>
#include <initializer_list>
#include <new>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "bad_input.hpp"
#include "word_lines.hpp"

namespace shoal::command {
namespace {

enum class Field { real, complex, pattern };
enum class Symmetry { general, symmetric, skew, hermitian };

struct Position {
  std::int64_t row = 0;
  std::int64_t column = 0;
};

struct Entry {
  std::int64_t index = 0;  // in C order
  Value value;
};

class MtxArray final : public Array {
 public:
  MtxArray(std::istream& stream, const std::string& name) : lines_(stream, name) {
    read_banner();
    read_sizes();
    info_ = {
        .name = name, .shape = {rows_, columns_}, .type = field_ == Field::complex ? Type::c128 : Type::f64};
  }

  [[nodiscard]] const ArrayInfo& info() const override { return info_; }

  void load(std::optional<std::int64_t> blocks) override {
    for (std::int64_t seen = 0; seen < count_; ++seen) {
      if (!lines_.next_data_line()) {
        throw lines_.error(fmt::format("truncated: the file ends after {} of its {} entries", seen, count_));
      }
      expect_entry();
      const Position at = coordinate_ ? read_position() : next_position();
      const Value value = read_value();
      check_symmetry(at, value);
      if (value == 0.0) continue;
      if (!blocks || at.row / *blocks == at.column / *blocks) {
        keep(at, value);
      } else {
        info_.dropped += symmetry_ == Symmetry::general ? 1 : 2;
      }
    }
    if (lines_.ends_in_a_word()) {
      info_.doubt =
          lines_
              .error(fmt::format("the last line has no line end; if the file was cut short, {} is incomplete",
                                 excerpt(lines_.words().back())))
              .what();
    }
    if (lines_.next_data_line()) {
      throw lines_.error(fmt::format("more entries follow the {} that the header calls for", count_));
    }
    // Stable, so that duplicates are summed in the file's order.
    std::ranges::stable_sort(entries_, {}, &Entry::index);
  }

  void read(std::int64_t first, std::span<Value> values) override {
    std::ranges::fill(values, 0.0);
    auto entry = std::ranges::lower_bound(entries_, first, {}, &Entry::index);
    for (; entry != entries_.end() && entry->index - first < std::ssize(values); ++entry) {
      values[entry->index - first] += entry->value;
    }
  }

 private:
  template <class T>
  [[nodiscard]] T keyword(std::size_t word, std::string_view what,
                          std::initializer_list<std::pair<std::string_view, T>> meanings) const {
    std::vector<std::string_view> known;
    for (const auto& [spelling, meaning] : meanings) {
      if (spelling == lines_.words()[word]) return meaning;
      known.push_back(spelling);
    }
    throw lines_.error(fmt::format("the {} is {}; it must be one of: {}", what, excerpt(lines_.words()[word]),
                                   fmt::join(known, ", ")));
  }

  void read_banner() {
    constexpr std::string_view form = "%%MatrixMarket matrix FORMAT FIELD SYMMETRY";
    if (!lines_.next_line() ||
        (lines_.words().front() != "%%matrixmarket" && lines_.words().front() != "%matrixmarket")) {
      throw lines_.error(
          fmt::format("this is no .npy file, and a Matrix Market file starts with '{}'", form));
    }
    lines_.expect(5, form);
    if (lines_.words()[1] != "matrix") {
      throw lines_.error(fmt::format("the object is {}; it must be matrix", excerpt(lines_.words()[1])));
    }
    coordinate_ = keyword<bool>(2, "format", {{"coordinate", true}, {"array", false}});
    field_ = keyword<Field>(3, "field",
                            {{"real", Field::real},
                             {"double", Field::real},
                             {"integer", Field::real},
                             {"unsigned-integer", Field::real},
                             {"complex", Field::complex},
                             {"pattern", Field::pattern}});
    symmetry_ = keyword<Symmetry>(4, "symmetry",
                                  {{"general", Symmetry::general},
                                   {"symmetric", Symmetry::symmetric},
                                   {"skew-symmetric", Symmetry::skew},
                                   {"hermitian", Symmetry::hermitian}});
    if (field_ == Field::pattern && !coordinate_) {
      throw lines_.error("a pattern has no values to list as an array; its format must be coordinate");
    }
  }

  void read_sizes() {
    if (!lines_.next_data_line()) throw lines_.error("truncated: the file ends before the matrix's sizes");
    lines_.expect(coordinate_ ? 3 : 2, coordinate_ ? "ROWS COLUMNS ENTRIES" : "ROWS COLUMNS");
    // The limit keeps every index, and every count of entries, within 63 bits.
    rows_ = lines_.integer(0, "the number of rows", 0, INT32_MAX);
    columns_ = lines_.integer(1, "the number of columns", 0, INT32_MAX);
    if (symmetry_ != Symmetry::general && rows_ != columns_) {
      throw lines_.error(
          fmt::format("a matrix of {} x {} is not square, so it must be general", rows_, columns_));
    }
    if (coordinate_) {
      count_ = lines_.integer(2, "the number of entries", 0, INT64_MAX);
    } else if (symmetry_ == Symmetry::general) {
      count_ = rows_ * columns_;
    } else {
      count_ = rows_ * (symmetry_ == Symmetry::skew ? rows_ - 1 : rows_ + 1) / 2;
    }
    next_.row = first_row(0);
  }

  void expect_entry() const {
    if (field_ == Field::pattern) {
      lines_.expect(2, "ROW COLUMN");
    } else if (field_ == Field::complex) {
      lines_.expect(coordinate_ ? 4 : 2, coordinate_ ? "ROW COLUMN REAL IMAGINARY" : "REAL IMAGINARY");
    } else {
      lines_.expect(coordinate_ ? 3 : 1, coordinate_ ? "ROW COLUMN VALUE" : "VALUE");
    }
  }

  [[nodiscard]] Position read_position() const {
    return {lines_.integer(0, "the row", 1, rows_) - 1, lines_.integer(1, "the column", 1, columns_) - 1};
  }

  /// Where the array format starts a column.
  [[nodiscard]] std::int64_t first_row(std::int64_t column) const {
    if (symmetry_ == Symmetry::general) return 0;
    return symmetry_ == Symmetry::skew ? column + 1 : column;
  }

  Position next_position() {
    const Position at = next_;
    if (++next_.row == rows_) next_.row = first_row(++next_.column);
    return at;
  }

  [[nodiscard]] Value read_value() const {
    const std::size_t word = coordinate_ ? 2 : 0;
    if (field_ == Field::pattern) return 1;
    return {lines_.real(word), field_ == Field::complex ? lines_.real(word + 1) : 0};
  }

  void check_symmetry(Position at, Value value) {
    if (symmetry_ == Symmetry::general) return;
    if (at.row == at.column && symmetry_ == Symmetry::skew && value != 0.0) {
      throw lines_.error(fmt::format("entry ({0}, {0}) of a skew-symmetric matrix must be 0", at.row + 1));
    }
    if (at.row == at.column && symmetry_ == Symmetry::hermitian && value.imag() != 0) {
      throw lines_.error(
          fmt::format("entry ({0}, {0}) of a Hermitian matrix must be real, but its imaginary part is {1}",
                      at.row + 1, value.imag()));
    }
    // Either triangle says what the matrix is, but mirroring both would silently double it.
    has_lower_ = has_lower_ || at.row > at.column;
    has_upper_ = has_upper_ || at.row < at.column;
    if (has_lower_ && has_upper_) {
      throw lines_.error(
          fmt::format("entry ({}, {}) is across the diagonal from earlier ones; store one triangle, or call "
                      "the matrix general",
                      at.row + 1, at.column + 1));
    }
  }

  void keep(Position at, Value value) try {
    entries_.push_back({at.row * columns_ + at.column, value});
    if (symmetry_ == Symmetry::general || at.row == at.column) return;
    if (symmetry_ == Symmetry::skew) value = -value;
    if (symmetry_ == Symmetry::hermitian) value = std::conj(value);
    entries_.push_back({at.column * columns_ + at.row, value});
  } catch (const std::bad_alloc&) {
    throw Error(
        Error::Kind::out_of_memory,
        fmt::format("{}: out of memory after {} non-zero entries; a Matrix Market file is held in memory, "
                    "but a .npy file is read in chunks",
                    info_.name, entries_.size()));
  }

  WordLines lines_;
  ArrayInfo info_;
  bool coordinate_ = false;
  Field field_ = Field::real;
  Symmetry symmetry_ = Symmetry::general;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t count_ = 0;
  Position next_;
  bool has_lower_ = false;
  bool has_upper_ = false;
  std::vector<Entry> entries_;
};

}  // namespace

std::unique_ptr<Array> open_mtx(std::istream& stream, const std::string& name) {
  return std::make_unique<MtxArray>(stream, name);
}

}  // namespace shoal::command
