#include <cmath>
#include <random>

#include <sunmatrix/sunmatrix_dense.h>

#include "context.hpp"

// Stands in for SUNDIALS' own, so that the tests need no MPI.
extern "C" [[gnu::visibility("default")]] N_Vector N_VGetLocalVector_MPIPlusX(N_Vector vector) {
  return static_cast<N_Vector>(vector->content);
}

namespace shoal::test {
namespace {

// Small, so that sums and products are exact.
Reals whole_numbers(int count, std::mt19937& bits) {
  Reals values(count);
  for (sunrealtype& value : values) value = static_cast<int>(bits() % 17) - 8;
  return values;
}

Reals contents(SUNMatrix a) {
  const int n = SUNMatrix_Shoal_BlockRows(a);
  Reals values(SUNMatrix_Shoal_NumBlocks(a) * n * n);
  REQUIRE(SUNMatrix_Shoal_CopyFromDevice(a, values.data()) == SUN_SUCCESS);
  return values;
}

Reals contents(N_Vector vector) { return {entries_of(vector).begin(), entries_of(vector).end()}; }

Reals product_of(const Reals& a, const Reals& x, int n) {
  Reals y(x.size());
  for (int at = 0; at < std::ssize(a); ++at) y[at / (n * n) * n + at % n] += a[at] * x[at / n];
  return y;
}

// Each kernel costs the host a compile.
std::vector<int> orders() { return on_gpu() ? std::vector{1, 3, 10, 40} : std::vector{3}; }

// [[0,2,1],[1,1,0],[4,0,2]] needs pivoting, and takes (1,2,3) to (7,3,10).
const Reals good_block{0, 1, 4, 2, 1, 0, 1, 0, 2};

Reals joined(std::initializer_list<Reals> parts) {
  Reals all;
  for (const Reals& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

struct Blocks : Context {
  SUNMatrix filled(const Reals& values, int n) {
    SUNMatrix a = matrix(static_cast<int>(values.size()) / (n * n), n);
    REQUIRE(SUNMatrix_Shoal_CopyToDevice(a, values.data()) == SUN_SUCCESS);
    return a;
  }

  // As a CUDA vector shows itself.
  N_Vector on_device(Buffer<sunrealtype>& buffer) {
    N_Vector made = own(N_VNewEmpty(context), N_VFreeEmpty);
    made->content = &buffer;
    made->ops->nvgetlength = [](N_Vector v) {
      return static_cast<sunindextype>(static_cast<Buffer<sunrealtype>*>(v->content)->size());
    };
    made->ops->nvgetdevicearraypointer = [](N_Vector v) {
      return static_cast<Buffer<sunrealtype>*>(v->content)->data();
    };
    return made;
  }

  // As an MPIPlusX vector on one of two processes shows itself. It hides a device array.
  N_Vector distributed(N_Vector local) {
    N_Vector made = own(N_VNewEmpty(context), N_VFreeEmpty);
    made->content = local;
    made->ops->nvgetvectorid = [](N_Vector) { return SUNDIALS_NVEC_MPIPLUSX; };
    made->ops->nvgetlength = [](N_Vector v) { return 2 * N_VGetLocalLength(v); };
    made->ops->nvgetlocallength = [](N_Vector v) { return N_VGetLength(N_VGetLocalVector_MPIPlusX(v)); };
    made->ops->nvgetarraypointer = [](N_Vector v) {
      return N_VGetArrayPointer(N_VGetLocalVector_MPIPlusX(v));
    };
    return made;
  }

  void check_refusal(bool refused, const std::string& part) {
    INFO(message, " should hold: ", part);
    CHECK(refused);
    CHECK(message.find(part) != std::string::npos);
  }
  void check_code(int code, const std::string& part) {
    check_refusal(code == SUN_ERR_ARG_INCOMPATIBLE, part);
  }
};

TEST_CASE_FIXTURE(Blocks, "the matrix operations act on every entry of every block") {
  std::mt19937 bits(1);
  for (const int n : orders()) {
    for (const int blocks : {1, 131}) {
      CAPTURE(n);
      CAPTURE(blocks);
      const int size = blocks * n * n;
      Reals expected = whole_numbers(size, bits);
      const Reals other = whole_numbers(size, bits);
      SUNMatrix a = filled(expected, n);
      CHECK(SUNMatScaleAdd(-3, a, filled(other, n)) == SUN_SUCCESS);
      CHECK(SUNMatScaleAddI(0.5, a) == SUN_SUCCESS);
      CHECK(SUNMatScaleAdd(3, a, a) == SUN_SUCCESS);
      for (int at = 0; at < size; ++at)
        expected[at] = 4 * ((other[at] - 3 * expected[at]) / 2 + (at % n == at / n % n ? 1 : 0));
      CHECK(contents(a) == expected);

      const Reals x = whole_numbers(blocks * n, bits);
      N_Vector y = vector(Reals(x.size(), NAN));
      CHECK(SUNMatMatvec(a, vector(x), y) == SUN_SUCCESS);
      CHECK(contents(y) == product_of(expected, x, n));

      SUNMatrix copy = own(SUNMatClone(a), SUNMatDestroy);
      CHECK(contents(copy) == Reals(size));
      const Reals poison(size, NAN);
      SUNMatrix_Shoal_CopyToDevice(copy, poison.data());
      CHECK(SUNMatCopy(a, copy) == SUN_SUCCESS);
      SUNMatrix_Shoal_CopyToDevice(a, poison.data());
      CHECK(SUNMatZero(a) == SUN_SUCCESS);
      CHECK(contents(copy) == expected);
      CHECK(contents(a) == Reals(size));
    }
  }
}

TEST_CASE_FIXTURE(Blocks, "the solver solves seeded systems that need pivoting, apart and in place") {
  std::mt19937 bits(2);
  for (const int n : orders()) {
    CAPTURE(n);
    const int rows = 77 * n;
    Reals values = whole_numbers(rows * n, bits);
    for (int column = 0; column < rows; ++column) values[column * n + (column + column / n) % n] = 20 * n;
    const Reals solution = whole_numbers(rows, bits);
    SUNMatrix a = filled(values, n);
    N_Vector b = vector(product_of(values, solution, n));
    SUNLinearSolver lu = solver(b, a);
    CHECK(SUNLinSolInitialize(lu) == SUN_SUCCESS);
    REQUIRE(SUNLinSolSetup(lu, a) == SUN_SUCCESS);
    for (N_Vector x : {vector(Reals(rows, NAN)), b}) {
      CHECK(SUNLinSolSolve(lu, a, x, b, 0) == SUN_SUCCESS);
      CHECK(std::ranges::equal(entries_of(x), solution, [](sunrealtype found, sunrealtype right) {
        return std::abs(found - right) < 1000 * SUN_UNIT_ROUNDOFF;
      }));
    }
  }
}

TEST_CASE_FIXTURE(Blocks, "a singular block is a recoverable failure that names its column") {
  SUNMatrix a = filled(joined({good_block, Reals(9, 1), Reals(9, 0)}), 3);
  N_Vector x = vector({7, 3, 10, 7, 3, 10, 14, 6, 20});
  SUNLinearSolver lu = solver(x, a);
  CHECK(SUNLinSolSetup(lu, a) == SUNLS_LUFACT_FAIL);
  CHECK(SUNLinSolLastFlag(lu) == 5);
  CHECK(message.empty());
  check_code(SUNLinSolSolve(lu, a, x, x, 0), "A has no factors");

  SUNMatrix_Shoal_CopyToDevice(a, joined({good_block, good_block, good_block}).data());
  CHECK(SUNLinSolSetup(lu, a) == SUN_SUCCESS);
  CHECK(SUNLinSolLastFlag(lu) == 0);
  CHECK(SUNLinSolSolve(lu, a, x, x, 0) == SUN_SUCCESS);
  CHECK(contents(x) == Reals{1, 2, 3, 1, 2, 3, 2, 4, 6});
}

TEST_CASE_FIXTURE(Blocks, "vectors on the GPU serve a matrix there, and no other") {
  const Engine engine({.device = device()});
  Buffer b(engine, Reals{7, 3, 10});
  Buffer x(engine, Reals(3, NAN));
  SUNMatrix a = filled(good_block, 3);
  if (!on_gpu()) return check_refusal(SUNLinSol_Shoal(on_device(b), a, context) == nullptr, "y is on a GPU");
  CHECK(SUNMatMatvec(a, vector({2, 4, 6}), on_device(b)) == SUN_SUCCESS);
  SUNLinearSolver lu = solver(on_device(b), a);
  CHECK(SUNLinSolSetup(lu, a) == SUN_SUCCESS);
  CHECK(SUNLinSolSolve(lu, a, on_device(x), on_device(b), 0) == SUN_SUCCESS);
  CHECK(x.to_vector() == Reals{2, 4, 6});
}

TEST_CASE_FIXTURE(Blocks, "an MPIPlusX vector is used through its local vector, not that one's host copy") {
  const Engine engine({.device = device()});
  Buffer values(engine, Reals{7, 3, 10});
  N_Vector local = on_device(values);
  local->ops->nvgetarraypointer = [](N_Vector) {
    static Reals stale(3, 99);
    return stale.data();
  };
  N_Vector b = distributed(local);
  SUNMatrix a = filled(good_block, 3);
  if (!on_gpu()) return check_refusal(SUNLinSol_Shoal(b, a, context) == nullptr, "y is on a GPU");
  SUNLinearSolver lu = solver(b, a);
  CHECK(SUNLinSolSetup(lu, a) == SUN_SUCCESS);
  CHECK(SUNLinSolSolve(lu, a, b, b, 0) == SUN_SUCCESS);
  CHECK(values.to_vector() == Reals{1, 2, 3});
}

TEST_CASE_FIXTURE(Blocks, "a distributed vector is measured by the entries of this process") {
  SUNMatrix a = filled(good_block, 3);
  N_Vector y = vector(Reals(3, NAN));
  CHECK(SUNMatMatvec(a, distributed(vector({1, 2, 3})), distributed(y)) == SUN_SUCCESS);
  CHECK(contents(y) == Reals{7, 3, 10});

  N_Vector parallel = distributed(y);
  parallel->ops->nvgetvectorid = [](N_Vector) { return SUNDIALS_NVEC_PARALLEL; };
  CHECK(SUNMatMatvec(a, vector({2, 4, 6}), parallel) == SUN_SUCCESS);
  CHECK(contents(y) == Reals{14, 6, 20});
  check_code(SUNMatMatvec(matrix(2, 3), vector(Reals(6)), parallel), "y has 3 entries");
}

// SUNDIALS 7 deprecates these, but its integrators and its users still call them.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
TEST_CASE_FIXTURE(Blocks, "the matrix and the solver give their sizes, and answer every optional query") {
  SUNMatrix a = matrix(5, 3);
  SUNLinearSolver lu = solver(vector(Reals(15)), a);
  long reals = -1;
  long integers = -1;
  CHECK(SUNMatSpace(a, &reals, &integers) == SUN_SUCCESS);
  CHECK(reals == 5 * 9 + 3);
  CHECK(integers == 0);
  CHECK(SUNLinSolSpace(lu, &reals, &integers) == SUN_SUCCESS);
  CHECK(reals == 0);
  CHECK(integers == 5 * 3 + 5 + 1);
  check_code(SUNMatSpace(a, nullptr, &integers), "lenrw is null");

  CHECK(SUNMatMatvecSetup(a) == SUN_SUCCESS);
  CHECK(SUNLinSolSetZeroGuess(lu, SUNTRUE) == SUN_SUCCESS);
  CHECK(SUNLinSolNumIters(lu) == 0);
  CHECK(SUNLinSolResNorm(lu) == 0);
  CHECK(SUNLinSolResid(lu) == nullptr);
}
#pragma GCC diagnostic pop

TEST_CASE_FIXTURE(Blocks, "a bad argument is named to the error handler") {
  const auto check_matrix = [&](sunindextype blocks, sunindextype n, SUNMemoryType type, const char* part) {
    check_refusal(SUNMatrix_ShoalBlock(blocks, n, type, nullptr, context) == nullptr, part);
  };
  check_matrix(0, 3, memory, "nblocks is 0");
  check_matrix(std::numeric_limits<sunindextype>::max(), 3, memory, "more rows");
  check_matrix(2, -1, memory, "n is -1");
  check_matrix(2, 513, memory, "n is 513");
  check_matrix(2, 3, SUNMEMTYPE_UVM, "memtype");
  if (Device::cuda_count() == 0) check_matrix(2, 3, SUNMEMTYPE_DEVICE, "driver");
  CHECK(SUNMatrix_ShoalBlock(2, 3, memory, nullptr, nullptr) == nullptr);
  CHECK(SUNMatrix_Shoal_Data(nullptr) == nullptr);

  SUNMatrix a = filled(good_block, 3);
  SUNMatrix dense = own(SUNDenseMatrix(3, 3, context), SUNMatDestroy);
  N_Vector fitting = vector(Reals(3));
  N_Vector longer = vector(Reals(4));
  check_code(SUNMatCopy(a, dense), "B was not made by SUNMatrix_ShoalBlock");
  check_code(SUNMatScaleAdd(1, a, matrix(2, 3)), "B has 2 blocks of order 3");
  if (!on_gpu()) {
    int stream = 0;
    check_code(SUNMatCopy(a, own(SUNMatrix_ShoalBlock(1, 3, memory, &stream, context), SUNMatDestroy)),
               "another stream");
  }
  check_code(SUNMatMatvec(a, longer, fitting), "x has 4 entries");
  check_code(SUNMatMatvec(a, fitting, own(N_VNewEmpty_Serial(3, context), N_VDestroy)), "y has no array");
  check_code(SUNMatrix_Shoal_CopyToDevice(a, nullptr), "h_data is null");
  check_refusal(SUNLinSol_Shoal(longer, a, context) == nullptr, "y has 4 entries");
  check_refusal(SUNLinSol_Shoal(nullptr, a, context) == nullptr, "y is null");
  check_refusal(SUNLinSol_Shoal(fitting, dense, context) == nullptr, "A was not made");

  SUNLinearSolver lu = solver(fitting, a);
  check_code(SUNLinSolSetup(lu, matrix(2, 3)), "A has 2 blocks");
  CHECK(SUNLinSolLastFlag(lu) == SUN_ERR_ARG_INCOMPATIBLE);
  CHECK(SUNLinSolSetup(lu, a) == SUN_SUCCESS);
  check_code(SUNLinSolSolve(lu, a, fitting, longer, 0), "b has 4 entries");
}

}  // namespace
}  // namespace shoal::test
