#include "space.hpp"

#include "errors.hpp"

// Weak, so that only a program with such vectors needs MPI. The library that makes them has this function.
extern "C" [[gnu::weak]] N_Vector N_VGetLocalVector_MPIPlusX(N_Vector vector);

namespace shoal::sun {
namespace {

std::string described(const Space& space) {
  const Device device = space.engine.device();
  return std::to_string(space.blocks) + " blocks of order " + std::to_string(space.n) + " on " +
         (device.is_host() ? "the host" : "GPU " + std::to_string(*device.ordinal()));
}

}  // namespace

Entries Entries::of(N_Vector vector) {
  const auto& ops = *vector->ops;
  // This wrapper passes on its local vector's host array, and hides the device array.
  if (ops.nvgetvectorid != nullptr && N_VGetVectorID(vector) == SUNDIALS_NVEC_MPIPLUSX) {
    if (N_VGetLocalVector_MPIPlusX == nullptr)
      refuse("an MPIPlusX vector needs a program that is linked with SUNDIALS' nvecmpiplusx library");
    return of(N_VGetLocalVector_MPIPlusX(vector));
  }
  // The plain length of a distributed vector counts every process's entries.
  const auto length = ops.nvgetlocallength != nullptr ? ops.nvgetlocallength : ops.nvgetlength;
  if (length == nullptr) return {};
  Real* on_gpu = N_VGetDeviceArrayPointer(vector);
  return {.data = on_gpu != nullptr ? on_gpu : N_VGetArrayPointer(vector),
          .count = length(vector),
          .on_gpu = on_gpu != nullptr};
}

void Space::check(const char* name, const Space& other) const {
  if (other.blocks != blocks || other.n != n || other.engine.device().ordinal() != engine.device().ordinal())
    refuse(name + (" has " + described(other)) + ", but must have " + described(*this));
  if (other.stream_handle != stream_handle)
    refuse(std::string(name) + " was made with another stream, and nothing would order the two");
}

void Space::check(const char* name, N_Vector vector) const {
  require(name, vector);
  const Entries entries = Entries::of(vector);
  if (entries.data == nullptr)
    refuse(std::string(name) + " has no array of entries, as a serial or a CUDA vector has");
  if (entries.on_gpu && engine.device().is_host())
    refuse(std::string(name) + " is on a GPU, but the matrix was made with SUNMEMTYPE_HOST");
  if (entries.count != rows())
    refuse(name + (" has " + std::to_string(entries.count)) + " entries, but the matrix has " +
           described(*this));
}

Real* Staging::address(const Space& space, const Entries& entries, std::optional<Buffer<Real>>& buffer) {
  if (entries.on_gpu) return entries.data;
  if (!buffer) buffer.emplace(space.engine, space.rows());
  return buffer->data();
}

}  // namespace shoal::sun
