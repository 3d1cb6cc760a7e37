// Products of whole numbers, which are exact.
#include "matrices.hpp"
#include "random.hpp"
#include "rig.hpp"

namespace shoal::test {
namespace {

using reference::Matrix;
using Factors = std::vector<Matrix>;

struct Multiplication {
  Op op_a = Op::none;
  Op op_b = Op::none;
  bool strided = false;
  bool shares_a = false;
  int pad_a = 0;
  int pad_b = 0;  // for vectors, the increment less 1
  int pad_c = 0;
};

constexpr int product_count = 5;

// call(a, b, c, alpha, beta) must give c = alpha op(a) op(b) + beta c, where op(a) is m x k. With `vectors`,
// b and c are stored as rows if they have an increment.
template <class Real, class Call>
void check_product(const Rig& rig, Type type, const Multiplication& way, int m, int n, int k, bool vectors,
                   const Call& call) {
  reference::Random random("products");
  alignas(16) const Real alpha[] = {2, Real(generator::is_complex(type) ? -1 : 0)};
  alignas(16) const Real beta[] = {-3, 0};
  const Op store_b = vectors && way.pad_b > 0 ? Op::transpose : way.op_b;
  const Op store_c = vectors && way.pad_c > 0 ? Op::transpose : Op::none;
  Factors as;
  Factors bs;
  Factors cs;
  Factors right;
  const Matrix first = random.integers(type, m, k);
  for (int system = 0; system < product_count; ++system) {
    const Matrix a = way.shares_a ? first : random.integers(type, m, k);
    const Matrix b = random.integers(type, k, n);
    const Matrix c = random.integers(type, m, n);
    Matrix sum = a * b * reference::Value(alpha[0], alpha[1]);
    for (std::size_t e = 0; e < c.values().size(); ++e) sum.values()[e] += double{beta[0]} * c.values()[e];
    // With a stride of 0, only the first is read.
    as.push_back(applied(way.op_a, way.shares_a && system > 0 ? a * 7.0 : a));
    bs.push_back(applied(store_b, b));
    cs.push_back(applied(store_c, c));
    right.push_back(applied(store_c, sum));
  }
  Matrices a(rig.engine, type, as, way.pad_a);
  Matrices b(rig.engine, type, bs, way.pad_b);
  Matrices c(rig.engine, type, cs, way.pad_c);
  check_success(call(a, b, c, alpha, beta));
  CHECK((c.now() == right));
  CHECK((a.now() == as && b.now() == bs));
}

template <class T, class Real, class ByPointers, class ByStrides>
void check_gemm(const Rig& rig, Type type, const Multiplication& way, ByPointers by_pointers,
                ByStrides by_strides) {
  const int m = 3;
  const int n = 2;
  const int k = 4;
  const auto op_a = static_cast<int>(way.op_a);
  const auto op_b = static_cast<int>(way.op_b);
  check_product<Real>(
      rig, type, way, m, n, k, false,
      [&](Matrices& a, Matrices& b, Matrices& c, const void* alpha, const void* beta) {
        const auto* const times = static_cast<const T*>(alpha);
        const auto* const plus = static_cast<const T*>(beta);
        return way.strided ? by_strides(rig.handle, op_a, op_b, m, n, k, times, a.data<T>(), a.ld,
                                        way.shares_a ? 0 : a.stride, b.data<T>(), b.ld, b.stride, plus,
                                        c.data<T>(), c.ld, c.stride, product_count)
                           : by_pointers(rig.handle, op_a, op_b, m, n, k, times, a.pointers<T>(), a.ld,
                                         b.pointers<T>(), b.ld, plus, c.pointers<T>(), c.ld, product_count);
      });
}

template <class T, class Real, class ByPointers, class ByStrides>
void check_gemv(const Rig& rig, Type type, const Multiplication& way, ByPointers by_pointers,
                ByStrides by_strides) {
  const int m = 3;
  const int n = 4;
  const bool plain = way.op_a == Op::none;
  const auto op = static_cast<int>(way.op_a);
  const int incx = way.pad_b + 1;
  const int incy = way.pad_c + 1;
  check_product<Real>(
      rig, type, way, plain ? m : n, 1, plain ? n : m, true,
      [&](Matrices& a, Matrices& x, Matrices& y, const void* alpha, const void* beta) {
        const auto* const times = static_cast<const T*>(alpha);
        const auto* const plus = static_cast<const T*>(beta);
        return way.strided
                   ? by_strides(rig.handle, op, m, n, times, a.data<T>(), a.ld, way.shares_a ? 0 : a.stride,
                                x.data<T>(), incx, x.stride, plus, y.data<T>(), incy, y.stride, product_count)
                   : by_pointers(rig.handle, op, m, n, times, a.pointers<T>(), a.ld, x.pointers<T>(), incx,
                                 plus, y.pointers<T>(), incy, product_count);
      });
}

TEST_CASE_FIXTURE(Rig, "gemm takes pointers or strides, any leading dimensions, and a stride of 0") {
  check_gemm<float, float>(*this, Type::f32, {.op_b = Op::transpose}, shoalSgemmBatched,
                           shoalSgemmStridedBatched);
  check_gemm<double, double>(*this, Type::f64, {.strided = true, .shares_a = true, .pad_a = 1, .pad_c = 2},
                             shoalDgemmBatched, shoalDgemmStridedBatched);
  check_gemm<double2, double>(*this, Type::c128, {.op_a = Op::adjoint, .op_b = Op::adjoint, .pad_b = 3},
                              shoalZgemmBatched, shoalZgemmStridedBatched);
}

TEST_CASE_FIXTURE(Rig, "gemv takes increments, in strided arrays and behind pointers") {
  for (const Multiplication& way :
       {Multiplication{.pad_a = 1}, {.pad_b = 1, .pad_c = 2}, {.op_a = Op::transpose, .pad_c = 1}})
    check_gemv<double, double>(*this, Type::f64, way, shoalDgemvBatched, shoalDgemvStridedBatched);
  for (const Multiplication& way : {Multiplication{.op_a = Op::adjoint, .pad_b = 2},
                                    {.op_a = Op::adjoint, .strided = true, .shares_a = true, .pad_c = 1}})
    check_gemv<float2, float>(*this, Type::c64, way, shoalCgemvBatched, shoalCgemvStridedBatched);
}

TEST_CASE_FIXTURE(Rig, "an empty product does what BLAS's does") {
  const float half = 0.5;
  Buffer c(engine, std::vector<float>{4});
  CHECK(shoalSgemvStridedBatched(handle, 0, 1, 0, &half, nullptr, 1, 0, nullptr, 1, 0, &half, c.data(), 1, 1,
                                 1) == 0);
  CHECK(shoalSgemvBatched(handle, 1, 0, 1, nullptr, nullptr, 1, nullptr, 2, nullptr, nullptr, 2, 1) == 0);
  CHECK(shoalSgemmBatched(handle, 0, 0, 1, 0, 1, nullptr, nullptr, 1, nullptr, 1, nullptr, nullptr, 1, 1) ==
        0);
  CHECK(c.to_vector().front() == 4);
  CHECK(shoalSgemmStridedBatched(handle, 0, 0, 1, 1, 0, &half, nullptr, 1, 0, nullptr, 1, 0, &half, c.data(),
                                 1, 0, 1) == 0);
  CHECK(c.to_vector().front() == 2);
}

TEST_CASE_FIXTURE(Rig, "a product's bad argument is named") {
  const auto gemm = [&](int transb, int k, int lda, int ldb, int ldc, int batch = 0) {
    return shoalDgemmBatched(handle, SHOAL_OP_T, transb, 2, 3, k, nullptr, nullptr, lda, nullptr, ldb,
                             nullptr, nullptr, ldc, batch);
  };
  check_status(gemm(3, 4, 4, 4, 2), "shoalDgemmBatched: transb is 3");
  check_status(gemm(0, 513, 999, 999, 2), "k is 513", SHOAL_STATUS_NOT_SUPPORTED);
  check_status(gemm(0, 4, 3, 4, 2), "lda is 3");
  check_status(gemm(1, 4, 4, 2, 2), "ldb is 2");
  check_status(gemm(0, 4, 4, 4, 1), "ldc is 1");
  check_status(gemm(0, 4, 4, 4, 2, -1), "batchCount is -1");
  check_status(gemm(0, 4, 4, 4, 2, 1), "alpha is null");

  const auto gemv = [&](int trans, int incx, int incy) {
    return shoalZgemvBatched(handle, trans, 2, 3, nullptr, nullptr, 2, nullptr, incx, nullptr, nullptr, incy,
                             0);
  };
  check_status(gemv(0, 0, 2), "incx is 0");
  check_status(gemv(0, 2, -1), "incy is -1", SHOAL_STATUS_NOT_SUPPORTED);
  check_status(gemv(SHOAL_OP_C, 1, 2), "use the strided call", SHOAL_STATUS_NOT_SUPPORTED);
  const float one = 1;
  float* const unread[2] = {};
  check_status(shoalSgemvBatched(handle, 0, 2, 2, &one, unread, 2, unread + 1, 2, &one, unread + 1, 2, 1),
               "y is x itself");
  CHECK(shoalSetPointerMode_v2(handle, SHOAL_POINTER_MODE_HOST) == 0);
  check_status(shoalSetPointerMode(handle, SHOAL_POINTER_MODE_DEVICE), "host memory",
               SHOAL_STATUS_NOT_SUPPORTED);
}

}  // namespace
}  // namespace shoal::test
