#pragma once

#include "workload.hpp"

struct cublasContext;

namespace shoal::bench {

/// getrfBatched and getrsBatched, in place, through pointer arrays.
class Cublas {
 public:
  Cublas();
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas();

  /// cuBLAS takes only column-major matrices.
  static bool takes(const generator::Problem& problem);
  void run(const Batch& batch) const;

 private:
  cublasContext* handle_ = nullptr;
};

}  // namespace shoal::bench
