// A BlockMatrix as a SUNMatrix.
#include <shoal/sundials.h>

#include <limits>
#include <memory>
#include <new>

#include "block_matrix.hpp"
#include "errors.hpp"

namespace shoal::sun {
namespace {

template <class Body>
SUNErrCode with_matrix(const char* function, SUNMatrix a, const Body& body) {
  return guarded(function, a == nullptr ? nullptr : a->sunctx, [&] { body(BlockMatrix::of("A", a)); });
}

BlockMatrix& partner_of(const BlockMatrix& a, SUNMatrix b) {
  BlockMatrix& partner = BlockMatrix::of("B", b);
  a.space().check("B", partner.space());
  return partner;
}

void destroy_matrix(SUNMatrix a) {
  delete static_cast<BlockMatrix*>(a->content);
  SUNMatFreeEmpty(a);
}

SUNMatrix new_matrix(const Space& space, SUNContext context) {
  auto content = std::make_unique<BlockMatrix>(space);
  SUNMatrix matrix = SUNMatNewEmpty(context);
  if (matrix == nullptr) throw std::bad_alloc();
  matrix->content = content.release();
  auto& ops = *matrix->ops;
  ops.getid = [](SUNMatrix) { return SUNMATRIX_CUSTOM; };
  ops.destroy = destroy_matrix;
  ops.clone = [](SUNMatrix a) {
    SUNMatrix clone = nullptr;
    with_matrix("SUNMatClone", a, [&](BlockMatrix& own) { clone = new_matrix(own.space(), a->sunctx); });
    return clone;
  };
  ops.zero = [](SUNMatrix a) { return with_matrix("SUNMatZero", a, [](BlockMatrix& own) { own.scale(0); }); };
  ops.copy = [](SUNMatrix a, SUNMatrix b) {
    return with_matrix("SUNMatCopy", a, [&](BlockMatrix& own) { partner_of(own, b).scale_and_add(0, own); });
  };
  ops.scaleadd = [](Real c, SUNMatrix a, SUNMatrix b) {
    return with_matrix("SUNMatScaleAdd", a,
                       [&](BlockMatrix& own) { own.scale_and_add(c, partner_of(own, b)); });
  };
  ops.scaleaddi = [](Real c, SUNMatrix a) {
    return with_matrix("SUNMatScaleAddI", a, [&](BlockMatrix& own) {
      own.scale(c);
      own.add_identity();
    });
  };
  ops.matvec = [](SUNMatrix a, N_Vector x, N_Vector y) {
    return with_matrix("SUNMatMatvec", a, [&](BlockMatrix& own) {
      own.space().check("x", x);
      own.space().check("y", y);
      own.multiply(x, y);
    });
  };
  ops.space = [](SUNMatrix a, long* reals, long* integers) {
    return with_matrix("SUNMatSpace", a, [&](BlockMatrix& own) {
      require("lenrw", reals);
      require("leniw", integers);
      *reals = own.stored_reals();
      *integers = 0;
    });
  };
  return matrix;
}

Space new_space(std::int64_t blocks, std::int64_t n, SUNMemoryType memory, void* stream) {
  if (blocks < 1) refuse("nblocks is " + std::to_string(blocks) + ", but must be at least 1");
  if (n < 1) refuse("n is " + std::to_string(n) + ", but must be at least 1");
  // The second bound keeps the count of entries from overflowing.
  if (blocks > std::numeric_limits<sunindextype>::max() / n || blocks * n > INT64_MAX / n)
    refuse("nblocks is " + std::to_string(blocks) + ", which makes more rows than a sunindextype can count");
  if (memory != SUNMEMTYPE_DEVICE && memory != SUNMEMTYPE_HOST)
    refuse("memtype must be SUNMEMTYPE_DEVICE, or SUNMEMTYPE_HOST for the host back end");
  const Engine engine({.device = memory == SUNMEMTYPE_HOST ? Device::host() : Device::cuda()});
  // Refuses an order that no solver takes. The solver will find the kernel made.
  static_cast<void>(engine.plan(Getrf{.type = real_type, .n = n}));
  return {engine, static_cast<CUstream_st*>(stream), blocks, n, stream};
}

}  // namespace

BlockMatrix& BlockMatrix::of(const char* name, SUNMatrix matrix) {
  require(name, matrix);
  if (matrix->ops->destroy != destroy_matrix)
    refuse(std::string(name) + " was not made by SUNMatrix_ShoalBlock");
  return *static_cast<BlockMatrix*>(matrix->content);
}

}  // namespace shoal::sun

using shoal::sun::BlockMatrix;
using shoal::sun::require;
using shoal::sun::with_matrix;

SUNMatrix SUNMatrix_ShoalBlock(sunindextype nblocks, sunindextype n, SUNMemoryType memtype, void* stream,
                               SUNContext sunctx) {
  SUNMatrix matrix = nullptr;
  shoal::sun::guarded(__func__, sunctx, [&] {
    require("sunctx", sunctx);
    matrix = shoal::sun::new_matrix(shoal::sun::new_space(nblocks, n, memtype, stream), sunctx);
  });
  return matrix;
}

sunrealtype* SUNMatrix_Shoal_Data(SUNMatrix A) {
  sunrealtype* data = nullptr;
  with_matrix(__func__, A, [&](BlockMatrix& own) { data = own.entries().data(); });
  return data;
}

sunindextype SUNMatrix_Shoal_NumBlocks(SUNMatrix A) {
  sunindextype blocks = 0;
  with_matrix(__func__, A, [&](BlockMatrix& own) { blocks = static_cast<sunindextype>(own.space().blocks); });
  return blocks;
}

sunindextype SUNMatrix_Shoal_BlockRows(SUNMatrix A) {
  sunindextype n = 0;
  with_matrix(__func__, A, [&](BlockMatrix& own) { n = static_cast<sunindextype>(own.space().n); });
  return n;
}

SUNErrCode SUNMatrix_Shoal_CopyToDevice(SUNMatrix A, const sunrealtype* h_data) {
  return with_matrix(__func__, A, [&](BlockMatrix& own) {
    require("h_data", h_data);
    own.entries().upload({h_data, own.entries().size()}, own.space().stream);
  });
}

SUNErrCode SUNMatrix_Shoal_CopyFromDevice(SUNMatrix A, sunrealtype* h_data) {
  return with_matrix(__func__, A, [&](BlockMatrix& own) {
    require("h_data", h_data);
    own.entries().download({h_data, own.entries().size()}, own.space().stream);
  });
}
