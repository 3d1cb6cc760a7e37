#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "backend.hpp"
#include "host/fibres.hpp"
#include "host/temporary_folder.hpp"
#include "shared_library.hpp"

namespace shoal::detail {
namespace {

// The loader takes only files, and one in the cache could change after its checksum was read.
SharedLibrary load_kernel(const std::string& binary) {
  const TemporaryFolder folder;
  folder.write("kernel.so", binary);
  return {{folder.path() / "kernel.so"},
          {"cannot load a host kernel", "Set TMPDIR to a folder that allows execution"},
          SharedLibrary::Loading::for_a_while};
}

class HostKernel final : public Kernel {
 public:
  HostKernel(const generator::Entry& entry, const std::string& binary, bool reverse)
      : library_(load_kernel(binary)),
        entry_(library_.get<void>(entry.name)),
        workspace_bytes_(entry.workspace_bytes) {
    *library_.get<const device::HostServices*>("shoal_host") = &host_services();
    launch_ = {.threads = entry.threads, .shared_bytes = entry.shared_bytes, .reverse = reverse};
  }

  void launch(device::Arguments arguments, Grid grid, Stream /*stream*/) const override {
    run_with_workspace(arguments, grid);
  }
  void launch(device::AssemblyArguments arguments, Grid grid, Stream /*stream*/) const override {
    run_with_workspace(arguments, grid);
  }
  void launch(const device::Batches& batches, Grid grid, Stream /*stream*/) const override {
    run(batches, grid);
  }

  [[nodiscard]] int registers() const override { return 0; }
  // More than one, so that the host shares out work as a card does.
  [[nodiscard]] int resident_blocks() const override { return 2; }
  // Each launch has a slot of its own.
  [[nodiscard]] std::shared_ptr<const Kernel> with_workspace(std::int64_t /*cap*/) const override {
    return nullptr;
  }
  [[nodiscard]] int workspace_slots() const override { return workspace_bytes_ > 0 ? resident_blocks() : 0; }
  [[nodiscard]] std::int64_t workspace_bytes() const override { return workspace_bytes_; }

 private:
  template <class Parameter>
  void run(const Parameter& parameter, Grid grid) const {
    run_grid(launch_, grid, [&] { reinterpret_cast<void (*)(Parameter)>(entry_)(parameter); });
  }

  // Blocks run one after another, so one slot serves them. It starts as NaN.
  template <class Parameter>
  void run_with_workspace(Parameter& arguments, Grid grid) const {
    constexpr std::int64_t lock_bytes = 16;  // keeps the slot aligned
    std::vector<unsigned char> part(lock_bytes + workspace_bytes_, 0xff);
    std::fill_n(part.begin(), lock_bytes, 0);
    // With no other slot, its first granule can stand for all.
    arguments.workspace = {
        .data = part.data(), .starts = {lock_bytes}, .ends = {}, .slot_granules = 1, .multiprocessors = 1};
    std::ranges::fill(arguments.workspace.ends, 1);
    run(arguments, grid);
  }

  SharedLibrary library_;
  void* entry_;
  HostLaunch launch_;
  std::int64_t workspace_bytes_;
};

class HostTable final : public Table {
 public:
  explicit HostTable(std::vector<device::Index> numbers) : numbers_(std::move(numbers)) {}

  [[nodiscard]] const device::Index* on(Stream /*stream*/) const override { return numbers_.data(); }

 private:
  std::vector<device::Index> numbers_;
};

class HostHandover final : public Handover {
 public:
  // It starts as NaN.
  [[nodiscard]] std::shared_ptr<void> borrow(std::int64_t bytes, Stream /*stream*/) const override {
    const auto memory = std::make_shared<std::vector<unsigned char>>(bytes, 0xff);
    return {memory, memory->data()};
  }
};

class HostBackend final : public Backend {
 public:
  explicit HostBackend(const Hooks& hooks) : reverse_(hooks.reverse_threads) {}

  [[nodiscard]] Device device() const override { return Device::host(); }
  [[nodiscard]] std::string name() const override { return "host"; }
  // The host stands in for the card that the kernels are tuned on.
  [[nodiscard]] generator::Target target() const override { return {.sm = 90}; }
  [[nodiscard]] const Compiler& compiler() const override { return *compiler_; }

  [[nodiscard]] std::unique_ptr<Kernel> load(const generator::Entry& entry,
                                             const std::string& binary) const override {
    return std::make_unique<HostKernel>(entry, binary, reverse_);
  }

  [[nodiscard]] std::unique_ptr<const Table> table(std::vector<device::Index> numbers) const override {
    return std::make_unique<HostTable>(std::move(numbers));
  }

  [[nodiscard]] std::shared_ptr<const Handover> handover() const override {
    return std::make_shared<HostHandover>();
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const override {
    void* data = std::malloc(bytes);
    if (data == nullptr) {
      throw Error(Error::Kind::out_of_memory,
                  fmt::format("the host has no room for a buffer of {} bytes", bytes));
    }
    return {data, std::free};
  }

  void upload(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    std::memmove(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    std::memmove(to, from, bytes);
  }
  void zero(std::int32_t* words, std::size_t count, Stream /*stream*/) const override {
    std::fill_n(words, count, 0);
  }
  void synchronize(Stream /*stream*/) const override {}

 private:
  bool reverse_;
  std::unique_ptr<Compiler> compiler_ = make_host_compiler();
};

}  // namespace

std::unique_ptr<Backend> make_host_backend(const Hooks& hooks) {
  return std::make_unique<HostBackend>(hooks);
}

}  // namespace shoal::detail
