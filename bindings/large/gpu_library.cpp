#include "gpu_library.hpp"

#include <cmath>

#include <fmt/format.h>

namespace shoal::large {

GpuLibrary::GpuLibrary(Site& site, detail::SharedLibrary library)
    : site_(site), gpu_(static_cast<const GpuStore&>(site.store())), library_(std::move(library)) {
  together(site.ranks(), [this] {
    info_ = gpu_.allocate(sizeof(int));
    blas_ = create("cublasCreate_v2", "cublasDestroy_v2");
    call("cublasSetStream_v2", {blas(), gpu_.stream()});
  });
}

std::shared_ptr<void> GpuLibrary::create(const std::string& make, const std::string& destroy) const {
  void* handle = nullptr;
  call(make, {&handle});
  return own(handle, destroy);
}

bool GpuLibrary::has_finite_sum(const Part& a) const {
  const bool single = real_type(a.type()) == Type::f32;
  const Index reals = a.rows().own_size() * a.columns().own_size() * (is_real(a.type()) ? 1 : 2);
  float short_sum = 0;
  double long_sum = 0;
  void* const sum = single ? static_cast<void*>(&short_sum) : &long_sum;
  together(site_.ranks(), [&] {
    call(single ? "cublasSasum_v2_64" : "cublasDasum_v2_64", {blas(), reals, a.data(), 1, sum});
  });
  return first_fault(site_.ranks(), std::isfinite(short_sum + long_sum) ? 0 : 1) == 0;
}

std::shared_ptr<void> GpuLibrary::own(void* handle, const std::string& destroy) const {
  return {handle, [&gpu = gpu_, function = library_.get<int(void*)>(destroy)](void* owned) {
            gpu.release([&] { function(owned); });
          }};
}

Index GpuLibrary::finish(const std::string& function, const Words& arguments) {
  int code = 0;
  together(site_.ranks(), [&] { gpu_.zero(info(), sizeof code); });
  HeldFault fault;
  fault.attempt([&] { call(function, arguments); });
  together(site_.ranks(), [&] {
    gpu_.copy(Way::to_host, {.from = info(), .to = &code, .width = sizeof code});
    if (code < 0)
      throw Error(Error::Kind::device, fmt::format("{} refused its argument {}", function, -code));
  });
  // For a matrix that is not positive definite, cuSOLVERMp sets info and returns an error too.
  if (first_fault(site_.ranks(), code) == 0) fault.raise_together(site_.ranks());
  return code;
}

Index GpuLibrary::run(const std::string& function, const Words& query, const Words& arguments,
                      const Words& rest) {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  std::vector<std::byte> on_host;
  together(site_.ranks(), [&] {
    call(function + "_bufferSize", joined(query, {&device_bytes, &host_bytes}));
    on_host.resize(std::max<std::size_t>(host_bytes, 1));
  });
  const Memory on_device = site_.workspace(static_cast<Index>(device_bytes));
  const Words workspaces{on_device.get(), device_bytes, on_host.data(), host_bytes, info()};
  return finish(function, joined(joined(arguments, workspaces), rest));
}

void GpuLibrary::call(const std::string& function, const Words& arguments) const {
  call_by(function, [&](void* address) { return call_with(address, arguments); });
}

void GpuLibrary::call_by(const std::string& function, const std::function<int(void*)>& make_call) const {
  const auto context = gpu_.enter();
  const int status = make_call(library_.get<void>(function));
  if (status == 0) return;
  const bool no_room =
      function.starts_with("cublas") ? status == 3 : function.starts_with("cusolver") && status == 2;
  const char* const log =
      site_.distributed() ? "CUSOLVERMP_LOG_LEVEL=1 and NCCL_DEBUG=WARN" : "CUSOLVERDN_LOG_LEVEL=1";
  if (no_room) throw Error(Error::Kind::out_of_memory, function + " found no room on the GPU");
  throw Error(Error::Kind::device,
              fmt::format("{} failed with status {}; to see why, set {}", function, status, log));
}

}  // namespace shoal::large
