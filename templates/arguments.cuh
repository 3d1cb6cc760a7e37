// What a launch passes to a kernel. The runtime and the device code both read this one definition.
#pragma once

namespace shoal::device {

using Index = long long;

inline constexpr int warp_lanes = 32;

struct Operand {
  void* data;
  Index stride;  // in elements; see layout.cuh
};

// See workspace.cuh.
struct Workspace {
  unsigned char* data;
  int* locks;  // 0 for each free slot
  Index slot_bytes;
  int slots;
  int slots_per_multiprocessor;
};

struct Arguments {
  Operand a;
  Operand pivots;
  Operand b;
  Operand x;
  int* info;
  int* failures;
  Index first;  // this launch takes the systems from `first` up to `end`
  Index end;
  int nrhs;
  Workspace workspace;
};

}  // namespace shoal::device
