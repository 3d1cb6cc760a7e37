// What a plan runs on. Every pointer is into memory that the engine's device can reach.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include <shoal/types.hpp>

namespace shoal {

class Operand;
class Scalar;
class UserData;

namespace detail {

// cuComplex and cuDoubleComplex are recognised by their shape, so that no CUDA header is needed.
template <class T, class Real>
concept ComplexOf = std::same_as<T, std::complex<Real>> ||
    (std::same_as<decltype(T::x), Real>&& std::same_as<decltype(T::y), Real> &&
     sizeof(T) == 2 * sizeof(Real));

template <class T>
constexpr ElementType element_of() {
  if constexpr (std::same_as<T, float>) {
    return ElementType::f32;
  } else if constexpr (std::same_as<T, double>) {
    return ElementType::f64;
  } else if constexpr (ComplexOf<T, float>) {
    return ElementType::c64;
  } else if constexpr (ComplexOf<T, double>) {
    return ElementType::c128;
  } else {
    static_assert(
        std::same_as<T, std::int32_t>,
        "a shoal operand holds float, double, std::complex, cuComplex or (for pivots and masks) int32_t");
    return ElementType::i32;
  }
}

struct Pointer {
  const void* address = nullptr;
  ElementType element = ElementType::f64;
  bool writable = false;
  bool indirect = false;
  std::optional<std::int64_t> stride = {};
  std::optional<std::int64_t> ld = {};
};

inline const Pointer& pointer_of(const Operand& operand);
inline const std::optional<std::complex<double>>& value_of(const Scalar& scalar);
inline std::span<const std::byte> bytes_of(const UserData& data);

}  // namespace detail

/// A pointer that remembers its element type: `.a = a`, or `.a = {a, stride}` with a batch stride in
/// elements, or `.a = {a, stride, ld}` where the layout leaves its leading dimension open.
class Operand {
 public:
  Operand() = default;
  Operand(std::nullptr_t) {}

  /// `data` is a T*, or a T* const* for Layout::pointers. T may be const where the operand is only read.
  template <class P>
  Operand(P* data, std::optional<std::int64_t> stride = {}, std::optional<std::int64_t> ld = {})
      : pointer_{.address = data,
                 .element = detail::element_of<std::remove_cv_t<std::remove_pointer_t<P>>>(),
                 .writable = !std::is_const_v<std::remove_pointer_t<P>>,
                 .indirect = std::is_pointer_v<P>,
                 .stride = stride,
                 .ld = ld} {}

 private:
  friend const detail::Pointer& detail::pointer_of(const Operand& operand);

  detail::Pointer pointer_;
};

inline const detail::Pointer& detail::pointer_of(const Operand& operand) { return operand.pointer_; }

/// A real or complex number on the host, which is rounded to the plan's type.
class Scalar {
 public:
  Scalar() = default;
  Scalar(double value) : value_(value) {}

  template <class Real>
  Scalar(std::complex<Real> value) : value_(value) {}
  /// A cuComplex or a cuDoubleComplex.
  template <class T, class = decltype(T::x + T::y)>
  Scalar(T value) : value_({value.x, value.y}) {}

 private:
  friend const std::optional<std::complex<double>>& detail::value_of(const Scalar& scalar);

  std::optional<std::complex<double>> value_;
};

inline const std::optional<std::complex<double>>& detail::value_of(const Scalar& scalar) {
  return scalar.value_;
}

/// The address, on the host, of the struct that an Assembly's functions read: `.data = &data`. Plan::run
/// copies it.
class UserData {
 public:
  UserData() = default;
  UserData(const void* data, std::size_t bytes) : bytes_(static_cast<const std::byte*>(data), bytes) {}

  template <class T>
  UserData(const T* data) : UserData(data, sizeof(T)) {
    static_assert(std::is_trivially_copyable_v<T>, "an assembly's Data is copied to the device as bytes");
  }

 private:
  friend std::span<const std::byte> detail::bytes_of(const UserData& data);

  std::span<const std::byte> bytes_;
};

inline std::span<const std::byte> detail::bytes_of(const UserData& data) { return data.bytes_; }

/// The arguments of Plan::run. Each descriptor says which it takes; the others stay unset.
struct Arguments {
  std::int64_t batch = 0;
  Operand a = {};
  /// n LAPACK pivots (int32_t, 1-based) a system, in one run unless they go with interleaved band
  /// factors. Systems that share a share these too.
  Operand pivots = {};
  Operand b = {};
  /// May be b itself, or for an inverse a, with the same layout and stride.
  Operand x = {};
  /// One entry a system: 0, or the first column (1-based) at fault. Its pivot is zero or only rounding error,
  /// or for Cholesky is not positive; for Gels, it depends on the columns before it.
  std::int32_t* info = nullptr;
  /// One counter, raised by one for each system whose info is not 0. The caller zeroes it.
  std::int32_t* failures = nullptr;
  Operand y = {};
  Operand c = {};
  /// 1 unless given. In Trsm or a product, at 0 the other inputs do not matter, even if they hold NaN.
  Scalar alpha = {};
  /// In a product, 0 unless given, and at 0 the output is not read. In a shift, 1 unless given.
  Scalar beta = {};
  /// The min(m, n) scalars a system of LAPACK's reflectors. They do not follow a's layout.
  Operand tau = {};
  /// One entry a system.
  Operand det = {};
  /// One entry a system each: det / |det|, and the natural logarithm of |det|, which is real.
  Operand sign = {};
  Operand logarithm = {};
  /// One real entry a system: the reciprocal of A's condition number in the 1-norm.
  Operand rcond = {};
  /// Of a shifted, assembled or band matrix. May be a itself, with the same stride.
  Operand factors = {};
  /// Optional, with one entry a system: system k is shifted to alpha alphas[k] I + beta betas[k] A. For Posv
  /// they are real.
  Operand alphas = {};
  Operand betas = {};
  /// One int32_t a system. At 0 the system is skipped: none of its outputs is written, not even info.
  Operand mask = {};
  UserData data = {};
  /// The n real eigenvalues of each system, in ascending order.
  Operand w = {};
  /// Its columns are the eigenvectors, or the right singular vectors. For Syev it may be a itself.
  Operand v = {};
  /// The real singular values of each system, in descending order.
  Operand s = {};
  /// The left singular vectors, or the polar factor. It may be a itself if it has the shape of a.
  Operand u = {};
  /// The Hermitian factor of Polar.
  Operand p = {};
  /// Optional, with one real entry a system. Singular values of at most this times the largest count as zero.
  Operand cutoff = {};
  /// The factors of Qr. The first of them that has the shape of a may be a itself.
  Operand q = {};
  Operand r = {};
  /// Optional, with one int32_t a system: the number of its singular values that Gelss does not count as
  /// zero.
  Operand rank = {};
  /// Optional, with nrhs real entries a system: the 2-norm of each column of A X - B.
  Operand residuals = {};
  /// The diagonals of a tridiagonal or block-tridiagonal matrix: the lower, the main and the upper one.
  Operand dl = {};
  Operand d = {};
  Operand du = {};
};

/// One of the operands of Arguments.
struct OperandField {
  std::string_view name;
  Operand Arguments::*member = nullptr;
};

/// All of them. Later releases add to the end.
inline constexpr OperandField operand_fields[] = {
    {"a", &Arguments::a},
    {"pivots", &Arguments::pivots},
    {"b", &Arguments::b},
    {"x", &Arguments::x},
    {"y", &Arguments::y},
    {"c", &Arguments::c},
    {"tau", &Arguments::tau},
    {"det", &Arguments::det},
    {"sign", &Arguments::sign},
    {"logarithm", &Arguments::logarithm},
    {"rcond", &Arguments::rcond},
    {"factors", &Arguments::factors},
    {"alphas", &Arguments::alphas},
    {"betas", &Arguments::betas},
    {"mask", &Arguments::mask},
    {"w", &Arguments::w},
    {"v", &Arguments::v},
    {"s", &Arguments::s},
    {"u", &Arguments::u},
    {"p", &Arguments::p},
    {"cutoff", &Arguments::cutoff},
    {"q", &Arguments::q},
    {"r", &Arguments::r},
    {"rank", &Arguments::rank},
    {"residuals", &Arguments::residuals},
    {"dl", &Arguments::dl},
    {"d", &Arguments::d},
    {"du", &Arguments::du},
};

}  // namespace shoal
