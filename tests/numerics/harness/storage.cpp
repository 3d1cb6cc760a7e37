#include "storage.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <stdexcept>

#include "problem/problem.hpp"
#include "random.hpp"

namespace shoal::test {

namespace {

using Kind = Layout::Kind;

constexpr std::byte padding{0xff};

template <class Real>
void encode(Value value, int bytes, std::byte* to) {
  const std::complex<Real> element(value);
  std::memcpy(to, &element, bytes);
}

template <class Real>
Value decode(const std::byte* from, int bytes) {
  Real real = 0;
  Real imaginary = 0;
  std::memcpy(&real, from, sizeof(Real));
  std::memcpy(&imaginary, from + sizeof(Real), bytes - sizeof(Real));
  return {real, imaginary};
}

template <class T>
Operand typed(void* address, bool writable, bool indirect, std::optional<Index> stride) {
  if (indirect) {
    return writable ? Operand(static_cast<T* const*>(address))
                    : Operand(static_cast<const T* const*>(address));
  }
  return writable ? Operand(static_cast<T*>(address), stride)
                  : Operand(static_cast<const T*>(address), stride);
}

}  // namespace

std::string to_text(const Spacing& spacing) {
  return "gap=" + std::to_string(spacing.gap) + " offset=" + std::to_string(spacing.offset);
}

Storage::Storage(Type type, const Layout& layout, const Extents& extents, const Spacing& spacing)
    : type_(type), kind_(layout.kind()), extents_(extents) {
  Index stride = spacing.gap;
  if (kind_ == Kind::interleaved) {
    stride += extents.batch;
    row_step_ = stride;
    column_step_ = stride * extents.rows;
  } else if (kind_ == Kind::row_major) {
    row_step_ = layout.ld().value_or(extents.columns);
    column_step_ = 1;
    stride += row_step_ * extents.rows;
  } else {
    column_step_ = layout.ld().value_or(extents.rows);
    stride += column_step_ * extents.columns;
  }
  if (spacing.gap != 0 && kind_ != Kind::shared) stride_ = stride;

  const Index real = generator::real_bytes(type);
  const Index element = generator::element_bytes(type);
  Index system_bytes = kind_ == Kind::interleaved ? element : stride * element;
  // Each matrix behind a pointer gets an alignment of its own.
  if (kind_ == Kind::pointers) system_bytes += spacing.offset * real;

  starts_.resize(kind_ == Kind::shared ? 1 : extents.batch);
  for (Index k = 0; k < matrices(); ++k) starts_[k] = spacing.offset * real + k * system_bytes;
  sent_.assign(byte_of(matrices() - 1, extents.rows - 1, extents.columns - 1) + element, padding);

  if (kind_ == Kind::pointers) {
    const std::vector<Index> in_order = starts_;
    const std::vector<Index> order = Random(std::to_string(sent_.size())).permutation(matrices());
    std::ranges::transform(order, starts_.begin(), [&](Index k) { return in_order[k]; });
  }
}

Index Storage::byte_of(Index k, Index i, Index j) const {
  return starts_[k] + (i * row_step_ + j * column_step_) * generator::element_bytes(type_);
}

void Storage::set(Index k, const Matrix& matrix) {
  if (matrix.rows() != extents_.rows || matrix.columns() < extents_.columns)
    throw std::logic_error("the test's matrix does not fill the operand");
  const auto write = is_single(type_) ? encode<float> : encode<double>;
  for (Index j = 0; j < extents_.columns; ++j) {
    for (Index i = 0; i < extents_.rows; ++i) {
      write(matrix(i, j), generator::element_bytes(type_), &sent_[byte_of(k, i, j)]);
    }
  }
}

Matrix Storage::get(Index k) const {
  const auto read = is_single(type_) ? decode<float> : decode<double>;
  Matrix matrix(extents_.rows, extents_.columns);
  for (Index j = 0; j < extents_.columns; ++j) {
    for (Index i = 0; i < extents_.rows; ++i) {
      matrix(i, j) = read(&received_[byte_of(k, i, j)], generator::element_bytes(type_));
    }
  }
  return matrix;
}

void Storage::upload(const Engine& engine) {
  std::byte* const base = elements_.emplace(engine, sent_).data();
  if (kind_ == Kind::pointers) {
    std::vector<std::byte*> addresses(starts_.size());
    std::ranges::transform(starts_, addresses.begin(), [&](Index start) { return base + start; });
    address_ = pointers_.emplace(engine, addresses).data();
  } else {
    address_ = base + starts_.front();
  }
}

void Storage::download() {
  if (elements_) received_ = elements_->to_vector();
  elements_.reset();
  pointers_.reset();
  address_ = nullptr;
}

Operand Storage::operand(bool writable) const {
  const bool indirect = kind_ == Kind::pointers;
  switch (type_) {
    case Type::f32: return typed<float>(address_, writable, indirect, stride_);
    case Type::f64: return typed<double>(address_, writable, indirect, stride_);
    case Type::c64: return typed<std::complex<float>>(address_, writable, indirect, stride_);
    case Type::c128: break;
  }
  return typed<std::complex<double>>(address_, writable, indirect, stride_);
}

bool Storage::padding_unchanged() const {
  std::vector<std::byte> rest = received_;
  for (Index k = 0; k < matrices(); ++k) {
    for (Index j = 0; j < extents_.columns; ++j) {
      for (Index i = 0; i < extents_.rows; ++i) {
        std::fill_n(&rest[byte_of(k, i, j)], generator::element_bytes(type_), padding);
      }
    }
  }
  return std::ranges::count(rest, padding) == std::ssize(sent_);
}

}  // namespace shoal::test
