#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "backend.hpp"
#include "cuda/cuda_driver.hpp"
#include "cuda/cuda_handover.hpp"
#include "cuda/cuda_reach.hpp"
#include "cuda/cuda_store.hpp"
#include "cuda/cuda_workspace.hpp"
#include "cuda/on_device.hpp"
#include "disk_cache.hpp"
#include "refuse.hpp"

namespace shoal {

CUstream_st* detail::driver_handle(Stream stream) {
  return stream.handle_ == nullptr && stream.zero_ == DefaultStream::per_thread ? CU_STREAM_PER_THREAD
                                                                                : stream.handle_;
}

namespace {

int count_gpus(const detail::Driver& driver) {
  int count = 0;
  driver.check(driver.device_count(&count), "counting the GPUs");
  return count;
}

}  // namespace

int Device::cuda_count() {
  try {
    return count_gpus(detail::Driver::get());
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unavailable) throw;
    return 0;
  }
}

namespace detail {
namespace {

// A graph may hold a kernel after its plans are gone, so none is ever unloaded. Each is loaded once a
// process.
CUkernel load_once(const Driver& driver, const std::string& name, const std::string& cubin) {
  struct Loaded {
    std::mutex mutex;
    std::map<cache::Key, CUlibrary> libraries;
  };
  static Loaded& loaded = *new Loaded;
  const cache::Key key = cache::Key::of(std::array<std::string_view, 1>{cubin});
  const std::scoped_lock lock(loaded.mutex);
  CUlibrary& library = loaded.libraries[key];
  if (library == nullptr) {
    driver.check(driver.load_library(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                 "loading a kernel (is the driver as new as NVRTC?)");
  }
  CUkernel kernel = nullptr;
  driver.check(driver.library_kernel(&kernel, library, name.c_str()), "finding a kernel");
  return kernel;
}

class CudaKernel final : public Kernel {
 public:
  CudaKernel(CUdevice device, int multiprocessors, const generator::Entry& entry, const std::string& cubin)
      : device_(device), threads_(entry.threads), shared_bytes_(entry.shared_bytes) {
    const OnDevice context(driver_, device_);
    kernel_ = load_once(driver_, entry.name, cubin);
    if (shared_bytes_ > generator::max_shared_bytes) {
      driver_.check(driver_.set_kernel_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                 shared_bytes_, kernel_, device_),
                    "giving a kernel its shared memory");
    }
    if (entry.shared_percent) {
      driver_.check(driver_.set_kernel_attribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                                 *entry.shared_percent, kernel_, device_),
                    "giving a kernel its shared memory");
    }
    // The driver loads lazily, and a load may wait for running kernels: better here than in a launch.
    CUfunction function = nullptr;
    driver_.check(driver_.kernel_function(&function, kernel_),
                  "loading a kernel (is the driver as new as NVRTC?)");
    driver_.check(driver_.function_attribute(&registers_, CU_FUNC_ATTRIBUTE_NUM_REGS, function),
                  "reading a kernel");
    int blocks = 0;
    driver_.check(driver_.occupancy(&blocks, function, threads_, shared_bytes_), "reading a kernel");
    need_ = {entry.workspace_bytes, std::max(1, blocks) * multiprocessors, multiprocessors};
  }

  void launch(device::Arguments arguments, Grid grid, Stream stream) const override {
    launch_with(&arguments, &arguments.workspace, grid, stream);
  }
  void launch(device::AssemblyArguments arguments, Grid grid, Stream stream) const override {
    launch_with(&arguments, &arguments.workspace, grid, stream);
  }
  void launch(const device::Batches& batches, Grid grid, Stream stream) const override {
    launch_with(&batches, nullptr, grid, stream);
  }

  [[nodiscard]] int registers() const override { return registers_; }
  [[nodiscard]] int resident_blocks() const override { return need_.slots; }

  [[nodiscard]] std::shared_ptr<const Kernel> with_workspace(std::int64_t cap) const override {
    if (need_.slot_bytes == 0) return nullptr;
    auto held = std::make_shared<CudaKernel>(*this);
    held->need_.cap = cap;
    held->lease_ = std::make_shared<const Lease>(
        driver_, [need = held->need_](const Store::Visit& store) { return take_workspace(store, need); });
    const OnDevice context(driver_, device_);
    held->workspace_ = held->lease_->here().workspace;
    return held;
  }
  [[nodiscard]] int workspace_slots() const override { return std::ranges::max(workspace_.ends); }
  [[nodiscard]] std::int64_t workspace_bytes() const override {
    return device::Workspace::granule_bytes * workspace_.slot_granules * workspace_slots();
  }

 private:
  void launch_with(const void* parameter, device::Workspace* workspace, Grid grid, Stream stream) const {
    CUstream handle = driver_handle(stream);
    std::optional<OnDevice> context;
    if (is_default(handle)) context.emplace(driver_, device_);
    if (workspace != nullptr && lease_) *workspace = lease_->for_launch(handle).workspace;
    void* parameters[] = {const_cast<void*>(parameter)};
    driver_.check(driver_.launch(reinterpret_cast<CUfunction>(kernel_), grid.blocks, grid.slices, 1, threads_,
                                 1, 1, shared_bytes_, handle, parameters, nullptr),
                  "launching a kernel");
  }

  const Driver& driver_ = Driver::get();
  CUdevice device_;
  CUkernel kernel_ = nullptr;
  int threads_;
  int shared_bytes_;
  int registers_ = 0;
  WorkspaceNeed need_;
  std::shared_ptr<const Lease> lease_;
  device::Workspace workspace_ = {};  // in the context that it was planned in
};

// Keeps the numbers on the host too, for other contexts.
class CudaTable final : public Table {
 public:
  CudaTable(CUdevice device, std::vector<device::Index> numbers)
      : device_(device), lease_(driver_, [numbers = std::move(numbers)](const Store::Visit& store) {
          const auto bytes = std::as_bytes(std::span(numbers));
          return Holding{{store.add(std::ssize(bytes), bytes, false, "the lists of a mixed batch")}};
        }) {
    const OnDevice context(driver_, device_);
    static_cast<void>(lease_.here());
  }

  [[nodiscard]] const device::Index* on(Stream stream) const override {
    CUstream handle = driver_handle(stream);
    std::optional<OnDevice> context;
    if (is_default(handle)) context.emplace(driver_, device_);
    return reinterpret_cast<const device::Index*>(lease_.for_launch(handle).shares.front()->data);
  }

 private:
  const Driver& driver_ = Driver::get();
  CUdevice device_;
  Lease lease_;
};

// The last owner may be a thread with no context. Errors are dropped: at process exit the driver may have
// gone first.
void free_allocation(const Driver& driver, const void* data) {
  CUcontext owner = nullptr;
  CUcontext current = nullptr;
  const bool borrow =
      driver.current_context(&current) == CUDA_SUCCESS && current == nullptr &&
      driver.pointer_attribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, address_of(data)) == CUDA_SUCCESS;
  if (borrow) driver.set_context(owner);
  driver.free(address_of(data));
  if (borrow) driver.set_context(nullptr);
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::optional<int> ordinal) {
    const int count = count_gpus(driver_);
    if (ordinal && (*ordinal < 0 || *ordinal >= count)) {
      refuse("there is no GPU {}: the driver shows {}, numbered from 0", *ordinal, count);
    }
    if (ordinal || !current_device(driver_, device_)) {
      driver_.check(driver_.device_get(&device_, ordinal.value_or(0)), "opening a GPU");
    }
    const auto card =
        generator::Target::of_card(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                       attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                                   CudaBackend::name());
    const char* pretended = std::getenv("SHOAL_TEST_ARCH");
    target_ = pretended == nullptr ? card : generator::Target::parse(pretended);
    int version = 0;
    driver_.check(driver_.driver_version(&version), "reading its version");
    compiler_ = make_nvrtc_compiler(target_, version / 1000, card);
    pageable_ = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
  }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  ~CudaBackend() override { Store::tidy(); }

  [[nodiscard]] Device device() const override { return Device::cuda(device_); }
  [[nodiscard]] generator::Target target() const override { return target_; }
  [[nodiscard]] const Compiler& compiler() const override { return *compiler_; }

  [[nodiscard]] std::string name() const override {
    std::array<char, 256> text{};
    driver_.check(driver_.device_name(text.data(), text.size(), device_), "naming a GPU");
    return text.data();
  }

  [[nodiscard]] std::unique_ptr<Kernel> load(const generator::Entry& entry,
                                             const std::string& binary) const override {
    return std::make_unique<CudaKernel>(device_, attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), entry,
                                        binary);
  }

  [[nodiscard]] std::function<void()> context_adopter() const override {
    CUcontext context = nullptr;
    driver_.check(driver_.current_context(&context), "reading the context");
    return [&driver = driver_, context] { driver.check(driver.set_context(context), "entering a context"); };
  }

  void check_reach(std::span<const NamedAddress> operands, Stream stream) const override {
    CUstream handle = driver_handle(stream);
    CUcontext likely = context_of_stream(driver_, handle);
    for (const auto& [name, address] : operands) {
      if (address == nullptr || is_own_memory(driver_, device_, likely, address)) continue;
      std::optional<OnDevice> context;
      if (is_default(handle)) context.emplace(driver_, device_);
      const Aside aside(driver_, context_of_stream(driver_, handle));
      check_reachable(driver_, handle, pageable_, name, address);
    }
  }

  void tidy() const override { Store::tidy(); }

  [[nodiscard]] std::unique_ptr<const Table> table(std::vector<device::Index> numbers) const override {
    return std::make_unique<CudaTable>(device_, std::move(numbers));
  }

  [[nodiscard]] std::shared_ptr<const Handover> handover() const override { return cuda_handover(device_); }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const override {
    const OnDevice context(driver_, device_);
    CUdeviceptr address = 0;
    driver_.check(driver_.allocate(&address, bytes), fmt::format("allocating {} bytes", bytes));
    void* data =
        reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): the driver's own type
    return {data, [&driver = driver_, id = allocation_id(driver_, data)](void* owned) {
              if (allocation_id(driver, owned) == id) free_allocation(driver, owned);
            }};
  }

  void upload(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    const OnDevice context(driver_, device_);
    driver_.check(driver_.copy_to_device(address_of(to), from, bytes, driver_handle(stream)),
                  "copying to the GPU");
    synchronize(stream);
  }

  void download(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    const OnDevice context(driver_, device_);
    driver_.check(driver_.copy_to_host(to, address_of(from), bytes, driver_handle(stream)),
                  "copying from the GPU");
    synchronize(stream);
  }

  void zero(std::int32_t* words, std::size_t count, Stream stream) const override {
    const OnDevice context(driver_, device_);
    driver_.check(driver_.fill_words(address_of(words), 0, count, driver_handle(stream)), "clearing memory");
  }

  void synchronize(Stream stream) const override {
    const OnDevice context(driver_, device_);
    driver_.check(driver_.synchronize(driver_handle(stream)), "waiting for a stream");
  }

 private:
  [[nodiscard]] int attribute(CUdevice_attribute which) const {
    int value = 0;
    driver_.check(driver_.device_attribute(&value, which, device_), "asking about a GPU");
    return value;
  }

  const Driver& driver_ = Driver::get();
  CUdevice device_ = 0;
  bool pageable_ = false;
  generator::Target target_;
  std::unique_ptr<Compiler> compiler_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(std::optional<int> ordinal) {
  return std::make_unique<CudaBackend>(ordinal);
}

}  // namespace detail
}  // namespace shoal
