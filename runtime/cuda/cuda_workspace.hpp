// A context's pool, for matrices that have nowhere else to go. Private to the CUDA back end.
#pragma once

#include <cstdint>

#include "cuda/cuda_store.hpp"

namespace shoal::detail {

struct WorkspaceNeed {
  std::int64_t slot_bytes = 0;
  int slots = 0;  // that can be in use at once
  int multiprocessors = 0;
  std::int64_t cap = 0;  // in bytes, which this need does not grow the pool beyond
};

/// As many of the slots as the cap allows. Throws Error::Kind::out_of_memory if that is none.
///
/// The pool grows by parts and never moves, since a graph or another thread's launch may be using it.
Holding take_workspace(const Store::Visit& store, const WorkspaceNeed& need);

}  // namespace shoal::detail
