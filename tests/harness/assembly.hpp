// An assembly that reads its systems from packed arrays. Its consume() adds to x, and then spoils what the
// other functions read, and the mask.
#pragma once

#include <cstdint>

#include "storage.hpp"

namespace shoal::test {

/// The problem has yet to be checked.
Problem with_test_assembly(Problem problem);

/// The arrays of one launch.
class AssemblyArrays {
 public:
  AssemblyArrays(const Problem& problem, Index batch);

  void set(Index k, const Operands& inputs);
  /// The mask is packed, or null. The result refers to this.
  UserData upload(const Engine& engine, void* mask);
  void download();
  /// Zero if consume() was not called.
  [[nodiscard]] Matrix consumed(Index k) const { return x_.after(k); }

  struct Data {
    void* a;
    void* b;
    void* x;
    void* mask;
    int n;
    int nrhs;
    int m;
  };

 private:
  Storage a_;
  Storage b_;
  Storage x_;
  Data data_;
};

}  // namespace shoal::test
