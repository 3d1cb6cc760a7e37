// All that differs between a GPU and the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <shoal/engine.hpp>
#include <shoal/error.hpp>

#include "base/arguments.cuh"
#include "emit/emit.hpp"
#include "kernels/compiler.hpp"
#include "plan/engine_access.hpp"

namespace shoal::detail {

struct Grid {
  int blocks = 1;  // each takes some systems
  int slices = 1;  // each takes some right-hand sides
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual void launch(device::Arguments arguments, Grid grid, Stream stream) const = 0;
  virtual void launch(device::AssemblyArguments arguments, Grid grid, Stream stream) const = 0;
  virtual void launch(const device::Batches& batches, Grid grid, Stream stream) const = 0;
  [[nodiscard]] virtual int registers() const = 0;
  /// How many the device runs at once.
  [[nodiscard]] virtual int resident_blocks() const = 0;

  /// The kernel with a hold on the pool, which it does not grow beyond `cap` bytes; null if it needs none.
  /// One that does cannot be launched without, so an engine can remember a kernel and yet keep no memory.
  [[nodiscard]] virtual std::shared_ptr<const Kernel> with_workspace(std::int64_t cap) const = 0;
  /// How many blocks its workspace serves at once. Any others wait for them.
  [[nodiscard]] virtual int workspace_slots() const = 0;
  [[nodiscard]] virtual std::int64_t workspace_bytes() const = 0;
};

/// Numbers that kernels read, in whichever context they run.
class Table {
 public:
  virtual ~Table() = default;

  /// For a launch on the stream. A graph that captures it keeps them.
  [[nodiscard]] virtual const device::Index* on(Stream stream) const = 0;
};

/// Lends the memory in which one kernel of a plan leaves its results for the next.
class Handover {
 public:
  virtual ~Handover() = default;

  /// For the work that is queued on the stream until the pointer is dropped, by the same thread.
  [[nodiscard]] virtual std::shared_ptr<void> borrow(std::int64_t bytes, Stream stream) const = 0;
};

/// `why` may say what holds the rest of the cap.
[[noreturn]] inline void throw_past_cap(std::int64_t least, std::int64_t cap, std::string_view why = "") {
  throw Error(Error::Kind::out_of_memory,
              fmt::format("the plan needs a workspace of at least {} bytes, but the cap is {}{}: raise "
                          "workspace_cap or SHOAL_WORKSPACE_CAP",
                          least, cap, why));
}

struct NamedAddress {
  std::string_view name;
  const void* address = nullptr;
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual generator::Target target() const = 0;
  [[nodiscard]] virtual const Compiler& compiler() const = 0;

  /// The binary must be what compiler() made of the entry's source: loaders trust it.
  [[nodiscard]] virtual std::unique_ptr<Kernel> load(const generator::Entry& entry,
                                                     const std::string& binary) const = 0;

  /// Gives whichever thread calls it the context that this thread has now.
  [[nodiscard]] virtual std::function<void()> context_adopter() const {
    return [] {};
  }

  /// Refuses, by its name, an address that a launch on the stream could not reach. Allocates only if it
  /// throws.
  virtual void check_reach(std::span<const NamedAddress> /*operands*/, Stream /*stream*/) const {}

  /// Frees the memory that only graphs had kept, if they are gone.
  virtual void tidy() const {}

  [[nodiscard]] virtual std::unique_ptr<const Table> table(std::vector<device::Index> numbers) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Handover> handover() const = 0;
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes, Stream stream) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes, Stream stream) const = 0;
  virtual void zero(std::int32_t* words, std::size_t count, Stream stream) const = 0;
  virtual void synchronize(Stream stream) const = 0;
};

std::unique_ptr<Backend> make_cuda_backend(std::optional<int> ordinal);
std::unique_ptr<Backend> make_host_backend(const Hooks& hooks);

}  // namespace shoal::detail
