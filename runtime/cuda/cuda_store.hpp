// The device memory that plans use beside their operands, and how long it lasts. Private to the CUDA back
// end.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "base/arguments.cuh"
#include "cuda/cuda_driver.hpp"

namespace shoal::detail {

/// A device reset frees every allocation, and the address may since have been given to someone else.
unsigned long long allocation_id(const Driver& driver, const void* data);

/// Needs a current context if the stream is a default one.
CUcontext context_of_stream(const Driver& driver, CUstream stream);

/// In a context, and apart from any capture that is under way.
class Aside {
 public:
  Aside(const Driver& driver, CUcontext context);
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;
  ~Aside();

 private:
  const Driver& driver_;
  CUcontext displaced_ = nullptr;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

struct Allocation {
  unsigned char* data = nullptr;
  std::int64_t bytes = 0;
  bool pooled = false;
  unsigned long long id = 0;
};

/// Keeps an allocation in use. Dropping one never calls the driver, so a graph's user object may do it.
using Share = std::shared_ptr<const Allocation>;

/// A context's allocations. One that nobody has a share of is freed by the next Visit.
class Store {
 public:
  /// Locks only at a context's first use. Needs a current context if the stream is a default one.
  static Store& of(const Driver& driver, CUstream stream);
  /// Frees what graphs have let go of, in every context.
  static void tidy();

  /// Has the store to itself, and starts by freeing what is not in use, which waits for the context's work.
  class Visit {
   public:
    explicit Visit(Store& store);

    [[nodiscard]] const std::vector<Share>& allocations() const { return store_.allocations_; }
    /// Starts with `contents`, which are there on return. `purpose` completes "allocating N bytes for ...".
    [[nodiscard]] Share add(std::int64_t bytes, std::span<const std::byte> contents, bool pooled,
                            std::string_view purpose) const;

   private:
    Store& store_;
    std::scoped_lock<std::mutex> lock_;
  };

  /// If the stream is being captured, gives its graph these shares.
  void share_with_graph(CUstream stream, const std::vector<Share>& shares);

 private:
  Store(const Driver& driver, CUcontext context, unsigned long long id, Store* next)
      : driver_(driver), context_(context), id_(id), next_(next) {}

  const Driver& driver_;
  CUcontext context_;
  unsigned long long id_;  // a device reset changes it
  Store* next_;
  std::mutex mutex_;
  std::vector<Share> allocations_;
  std::atomic<bool> untidy_ = false;
};

/// What a plan has in one context.
struct Holding {
  std::vector<Share> shares;
  device::Workspace workspace = {};  // if they are of the pool
};

/// A plan's memory, in each context that it has run in. Only a context's first use locks or allocates.
class Lease {
 public:
  using Maker = std::function<Holding(const Store::Visit&)>;

  Lease(const Driver& driver, Maker make) : driver_(driver), make_(std::move(make)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  /// In the current context.
  [[nodiscard]] const Holding& here() const { return entry_in(Store::of(driver_, nullptr)).holding; }
  /// For a launch on the stream. A graph that captures it keeps the memory.
  [[nodiscard]] const Holding& for_launch(CUstream stream) const;

 private:
  struct Entry {
    Store& store;
    Holding holding;
    const Entry* next;
  };

  const Entry& entry_in(Store& store) const;

  const Driver& driver_;
  Maker make_;
  mutable std::mutex mutex_;
  mutable std::atomic<const Entry*> first_ = nullptr;  // only ever grows, so it is searched with no lock
};

}  // namespace shoal::detail
