// MAGMA's batched routines allocate and free their workspace in every call, which can take longer than their
// kernels. The benchmark exports its own magma_malloc and magma_free_internal, which MAGMA then calls. They
// keep what is freed for the next call, so the warm-up pays for it and the timings do not.
#pragma once

namespace shoal::bench {

void release_idle_magma_memory();

}  // namespace shoal::bench
