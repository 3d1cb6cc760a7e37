// The entry points are declared here, so that building Shoal needs neither library's headers.
#include "blas.hpp"

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "cuda/cuda_driver.hpp"
#include "problem/problem.hpp"
#include "shared_library.hpp"

namespace shoal::detail::group {
namespace {

SharedLibrary open_blas(std::string_view title, const char* variable, std::vector<std::string> names) {
  return {library_names(variable, std::move(names)),
          {fmt::format("a large product needs {}, which was not found", title),
           fmt::format("Install it, or set {} to it", variable)}};
}

/// In the order of Type.
template <class Function>
std::array<Function*, 4> for_each_type(const SharedLibrary& library, const std::string& before,
                                       std::string_view letters, const char* after) {
  std::array<Function*, 4> functions{};
  for (std::size_t i = 0; i < functions.size(); ++i)
    functions[i] = library.get<Function>(before + letters[i] + after);
  return functions;
}

// A scalar as an element of a type.
class Coefficient {
 public:
  Coefficient(Type type, std::complex<double> value)
      : wide_(value), narrow_(value), single_(generator::real_bytes(type) == sizeof(float)) {}

  [[nodiscard]] const void* data() const { return single_ ? static_cast<const void*>(&narrow_) : &wide_; }

 private:
  alignas(16) std::complex<double> wide_;
  std::complex<float> narrow_;
  bool single_;
};

class SystemBlas final : public Blas {
 public:
  void multiply(const Update& update, const Factor& a, const Factor& b, Size k,
                Stream /*stream*/) const override {
    const auto letter = [](Op op) { return &"NTC"[static_cast<int>(op)]; };
    const auto [m, n, inner, lda, ldb, ldc] =
        std::array{narrow(update.m),   narrow(update.n),   narrow(k),
                   narrow(a.block.ld), narrow(b.block.ld), narrow(update.c.ld)};
    gemm_[static_cast<int>(update.type)](letter(a.op), letter(b.op), &m, &n, &inner,
                                         Coefficient(update.type, update.alpha).data(), a.block.data, &lda,
                                         b.block.data, &ldb, Coefficient(update.type, update.beta).data(),
                                         update.c.data, &ldc, 1, 1);
  }

  // BLAS has no sum of matrices, but a column times 1 is a product.
  void add(const Update& update, const Block& x, Stream stream) const override {
    const Coefficient one(update.type, 1);
    const Factor unit{{static_cast<std::byte*>(const_cast<void*>(one.data())), 1}};
    const Size element = generator::element_bytes(update.type);
    Update column = update;
    column.n = 1;
    for (Size j = 0; j < update.n; ++j) {
      column.c.data = update.c.data + j * update.c.ld * element;
      multiply(column, {{x.data + j * x.ld * element, x.ld}}, unit, 1, stream);
    }
  }

 private:
  static int narrow(Size size) { return static_cast<int>(size); }

  // Fortran passes the lengths of the two letters last.
  using Multiply = void(const char*, const char*, const int*, const int*, const int*, const void*,
                        const void*, const int*, const void*, const int*, const void*, void*, const int*,
                        std::size_t, std::size_t);

  SharedLibrary library_ =
      open_blas("a BLAS on the host", "SHOAL_BLAS", {"libblas.so.3", "libopenblas.so.0"});
  std::array<Multiply*, 4> gemm_ = for_each_type<Multiply>(library_, "", "sdcz", "gemm_");
};

// A handle's default mode keeps full precision: it does not use TF32.
class Cublas final : public Blas {
 public:
  void multiply(const Update& update, const Factor& a, const Factor& b, Size k,
                Stream stream) const override {
    static_assert(static_cast<int>(Op::transpose) == 1 && static_cast<int>(Op::adjoint) == 2);
    with_handle(stream, [&](void* handle) {
      return gemm_[static_cast<int>(update.type)](
          handle, static_cast<int>(a.op), static_cast<int>(b.op), update.m, update.n, k,
          Coefficient(update.type, update.alpha).data(), a.block.data, a.block.ld, b.block.data, b.block.ld,
          Coefficient(update.type, update.beta).data(), update.c.data, update.c.ld);
    });
  }

  void add(const Update& update, const Block& x, Stream stream) const override {
    with_handle(stream, [&](void* handle) {
      return geam_[static_cast<int>(update.type)](handle, 0, 0, update.m, update.n,
                                                  Coefficient(update.type, update.alpha).data(), x.data, x.ld,
                                                  Coefficient(update.type, update.beta).data(), update.c.data,
                                                  update.c.ld, update.c.data, update.c.ld);
    });
  }

 private:
  struct Handle {
    std::mutex mutex;
    void* value = nullptr;
  };

  // One that is newer than the driver would open, and then fail.
  static std::vector<std::string> names() {
    const Driver& driver = Driver::get();
    int version = 0;
    driver.check(driver.driver_version(&version), "reading its version");
    std::vector<std::string> names;
    for (int major = std::max(version / 1000, 12); major >= 12; --major) {
      const std::string name = fmt::format("libcublas.so.{}", major);
      names.insert(names.end(), {name, std::filesystem::path(SHOAL_BUILD_NVRTC).replace_filename(name)});
    }
    return names;
  }

  void check(int status) const {
    constexpr int allocation_failed = 3;
    if (status == 0) return;
    throw Error(status == allocation_failed ? Error::Kind::out_of_memory : Error::Kind::device,
                fmt::format("cuBLAS failed: {}", status_text_(status)));
  }

  // A context has one handle, which is never destroyed: at exit cuBLAS may go before a static group does.
  template <class Call>
  void with_handle(Stream stream, const Call& call) const {
    const Driver& driver = Driver::get();
    unsigned long long context = 0;
    driver.check(driver.context_id(nullptr, &context), "reading a context");
    std::unique_lock finding(mutex_);
    Handle& handle = handles_[context];
    finding.unlock();
    const std::scoped_lock lock(handle.mutex);
    if (handle.value == nullptr) check(create_(&handle.value));
    check(set_stream_(handle.value, driver_handle(stream)));
    check(call(handle.value));
  }

  using Multiply = int(void*, int, int, int, int, int, const void*, const void*, int, const void*, int,
                       const void*, void*, int);
  using Add = int(void*, int, int, int, int, const void*, const void*, int, const void*, const void*, int,
                  void*, int);

  SharedLibrary library_ = open_blas("cuBLAS", "SHOAL_CUBLAS", names());
  int (*create_)(void**) = library_.get<int(void**)>("cublasCreate_v2");
  int (*set_stream_)(void*, CUstream) = library_.get<int(void*, CUstream)>("cublasSetStream_v2");
  const char* (*status_text_)(int) = library_.get<const char*(int)>("cublasGetStatusString");
  std::array<Multiply*, 4> gemm_ = for_each_type<Multiply>(library_, "cublas", "SDCZ", "gemm_v2");
  std::array<Add*, 4> geam_ = for_each_type<Add>(library_, "cublas", "SDCZ", "geam");
  mutable std::mutex mutex_;
  mutable std::map<unsigned long long, Handle> handles_;
};

}  // namespace

const Blas& blas_for(Device device) {
  if (device.is_host()) {
    static const Blas& system = *new SystemBlas;
    return system;
  }
  static const Blas& cublas = *new Cublas;
  return cublas;
}

}  // namespace shoal::detail::group
