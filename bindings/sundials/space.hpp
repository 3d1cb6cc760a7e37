#pragma once

#include <cstdint>
#include <optional>

#include <sundials/sundials_nvector.h>

#include <shoal/buffer.hpp>

namespace shoal::sun {

using Real = sunrealtype;
inline constexpr Type real_type = sizeof(Real) == sizeof(float) ? Type::f32 : Type::f64;

/// The shape and place that a matrix, its clones, its solver and their vectors have in common.
struct Space {
  Engine engine;
  Stream stream;
  std::int64_t blocks;
  std::int64_t n;
  const void* stream_handle = nullptr;

  [[nodiscard]] std::int64_t rows() const { return blocks * n; }

  /// Refuse a matrix's space, or a vector, that does not go with this.
  void check(const char* name, const Space& other) const;
  void check(const char* name, N_Vector vector) const;
};

/// Where a vector keeps this process's entries. If it has a device array, the host array is only a copy.
struct Entries {
  Real* data = nullptr;
  sunindextype count = 0;
  bool on_gpu = false;

  /// `data` is null if the vector shows no array.
  static Entries of(N_Vector vector);
};

/// Lets a kernel read one vector and write another. Those in host memory go through buffers.
class Staging {
 public:
  template <class Kernel>
  void run(const Space& space, N_Vector from, N_Vector to, const Kernel& kernel) {
    const Entries source = Entries::of(from);
    const Entries target = Entries::of(to);
    const Real* input = address(space, source, input_);
    if (!source.on_gpu) input_->upload({source.data, input_->size()}, space.stream);
    kernel(input, address(space, target, output_));
    if (!target.on_gpu) output_->download({target.data, output_->size()}, space.stream);
  }

 private:
  static Real* address(const Space& space, const Entries& entries, std::optional<Buffer<Real>>& buffer);

  std::optional<Buffer<Real>> input_;
  std::optional<Buffer<Real>> output_;
};

}  // namespace shoal::sun
