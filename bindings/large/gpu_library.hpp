// Calls cuSOLVER or cuSOLVERMp, and the libraries that they load, without their headers.
#pragma once

#include <array>
#include <string>

#include "agreement.hpp"
#include "gpu_store.hpp"
#include "routines.hpp"
#include "words.hpp"

namespace shoal::large {

// cudaDataType, cublasFillMode_t and cusolverEigMode_t. An Op has cublasOperation_t's values.
inline int data_type(Type type) { return std::array{0, 1, 4, 5}[static_cast<int>(type)]; }
inline constexpr int fill_lower = 0;
inline constexpr int fill_upper = 1;
inline int eig_mode(bool vectors) { return vectors ? 1 : 0; }

class GpuLibrary {
 public:
  GpuLibrary(Site& site, detail::SharedLibrary library);

  [[nodiscard]] const GpuStore& gpu() const { return gpu_; }
  /// A handle of cuBLAS, on the store's stream.
  [[nodiscard]] void* blas() const { return blas_.get(); }
  /// On the device.
  [[nodiscard]] void* info() const { return info_.get(); }

  /// Not collective. Throws unless the function returns 0.
  void call(const std::string& function, const Words& arguments) const;
  /// The same for a function that takes more than words. `make_call` gets its address.
  void call_by(const std::string& function, const std::function<int(void*)>& make_call) const;

  /// Takes charge of a handle, which the named function destroys.
  [[nodiscard]] std::shared_ptr<void> own(void* handle, const std::string& destroy) const;
  /// The same for a handle that a function of no other argument makes.
  [[nodiscard]] std::shared_ptr<void> create(const std::string& make, const std::string& destroy) const;

  /// Collective. Whether each rank's magnitudes have a finite sum.
  [[nodiscard]] bool has_finite_sum(const Part& a) const;

  /// Collective. Calls a function that may write info(), waits for it and returns that.
  Index finish(const std::string& function, const Words& arguments);

  /// Collective. Asks FUNCTION_bufferSize with `query`, then finishes the function with `arguments`, the
  /// workspaces, info() and `rest`.
  Index run(const std::string& function, const Words& query, const Words& arguments, const Words& rest = {});
  Index run(const std::string& function, const Words& arguments) {
    return run(function, arguments, arguments);
  }

 private:
  Site& site_;
  const GpuStore& gpu_;
  detail::SharedLibrary library_;
  Memory info_;
  std::shared_ptr<void> blas_;
};

}  // namespace shoal::large
