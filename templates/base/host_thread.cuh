// The contract between the host back end, which runs each GPU thread as a fibre, and a kernel built for it.
#pragma once

#include "base/arguments.cuh"

namespace shoal::device {

struct HostThread {
  int index;
  int block;
  int blocks;
  int slice;
  int slices;
  unsigned char* shared_memory;
};

struct HostServices {
  const HostThread* (*thread)();
  void (*block_barrier)();
  // Waits for the whole warp, and returns what each of its lanes gave.
  const unsigned long long* (*warp_exchange)(unsigned long long value);
};

}  // namespace shoal::device
