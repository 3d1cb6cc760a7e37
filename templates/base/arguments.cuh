// What a launch passes to a kernel. The runtime and the device code both read this one definition.
#pragma once

namespace shoal::device {

using Index = long long;

inline constexpr int warp_lanes = 32;

struct Operand {
  void* data;
  // In elements; see operands/layout.cuh.
  union {
    Index stride;
    const Index* places;
  };
  int ld = 0;  // only where the layout leaves it open
};

struct Number {
  double re;
  double im;
};

// A kernel's slots in the parts of a pool; see block/workspace.cuh. A part is a row of granules, with a bit
// for each in the words before it, the first word last.
struct Workspace {
  static constexpr int max_parts = 4;
  static constexpr Index granule_bytes = 32 << 10;

  unsigned char* data;
  Index starts[max_parts];  // of each part's first granule, in bytes from data
  int ends[max_parts];      // the slots in each part and those before it
  int slot_granules;
  int multiprocessors;
};

inline constexpr int max_operands = 9;

// K::At gives the position of each operand. It has these for the operands that the templates name, and that
// a kernel may lack. They lead to a null operand.
struct Absent {
  static constexpr int a = max_operands, factors = a, pivots = a, b = a, x = a, alphas = a, betas = a,
                       mask = a;
};

struct Arguments {
  Operand operands[max_operands + 1];
  int* info;
  int* failures;
  Index first;  // this launch takes the systems from `first` up to `end`
  Index end;
  int nrhs;
  int length;  // see Signature::length
  Workspace workspace;
  unsigned char* handed;  // what the kernels of one plan leave for each other, from system `first` on
  Number alpha;
  Number beta;
  const Index* systems;  // of a mixed batch: the caller's number for each system of the launch, and its order
  const Index* orders;
};

inline constexpr int max_data_bytes = 256;

// With what the user's functions read.
struct AssemblyArguments : Arguments {
  alignas(16) unsigned char data[max_data_bytes];
};

// For a kernel that takes several batches at once, each with the inputs a and b and the output c. A turn is
// a tile of c in some of its systems.
struct Batch {
  Operand a;
  Operand b;
  Operand c;
  Number alpha;
  Number beta;
  Index systems;
  Index first_turn;
  Index end_turn;
};

inline constexpr int max_batches = 16;

// Batches whose turns follow each other.
struct Batches {
  Index first;  // this launch takes the turns from `first` up to `end`
  Index end;
  Batch batches[max_batches];
  const Index* orders;  // of the systems of a mixed batch, which has a launch to itself
};

}  // namespace shoal::device
