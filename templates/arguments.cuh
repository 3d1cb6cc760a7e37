// What a launch passes to a kernel. The runtime and the device code both read this one definition.
#pragma once

namespace shoal::device {

using Index = long long;

struct Operand {
  void* data;
  Index stride;  // in elements; see layout.cuh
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
};

}  // namespace shoal::device
