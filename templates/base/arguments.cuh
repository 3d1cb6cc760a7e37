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
  Number alpha;
  Operand tau;
  Operand det;  // or its sign
  Operand logarithm;
  Operand rcond;
  Operand factors;  // of a matrix that is formed on chip
  Number beta;
  Operand alphas;
  Operand betas;
  Operand mask;
  const Index* systems;  // of a mixed batch: the caller's number for each system of the launch, and its order
  const Index* orders;
};

inline constexpr int max_data_bytes = 256;

// With what the user's functions read.
struct AssemblyArguments : Arguments {
  alignas(16) unsigned char data[max_data_bytes];
};

// One batch of C = alpha op(A) op(B) + beta C. A turn is a tile of C in some of its systems; see
// product/product.cuh.
struct Product {
  Operand a;
  Operand b;
  Operand c;
  Number alpha;
  Number beta;
  Index systems;
  Index first_turn;
  Index end_turn;
};

inline constexpr int max_products = 16;

// Batches whose turns follow each other.
struct Products {
  Index first;  // this launch takes the turns from `first` up to `end`
  Index end;
  Product batches[max_products];
};

}  // namespace shoal::device
