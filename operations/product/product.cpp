#include "product/product.hpp"

#include <utility>

#include <shoal/product.hpp>

#include "problem/signature.hpp"
#include "product/tiled.hpp"

namespace shoal::generator::product {
namespace {

// `rows` and `columns` are those of op(M).
Shape input(const Problem& problem, const FieldOf<Layout>& layout, Op op, std::int64_t rows,
            std::int64_t columns) {
  if (op != Op::none) std::swap(rows, columns);
  return matrix_shape(problem, layout, rows, columns, Use::read);
}

// In a mixed batch, b and the output lie at `places`.
Signature signature_from(Shape a, Shape b, Shape output, Places places) {
  a.places = Places::matrices;
  b.places = output.places = places;
  output.scaled_by_beta = true;
  return {.operands = {a, b, output}, .alpha = ScalarUse{.usual = 1}, .beta = ScalarUse{.usual = 0}};
}

Signature gemv_signature(const Problem& problem) {
  const Op op = problem[field::op];
  std::int64_t rows = problem[field::m];
  std::int64_t terms = problem.n();
  if (op != Op::none) std::swap(rows, terms);
  return signature_from(input(problem, field::a, op, rows, terms),
                        input(problem, field::x, Op::none, terms, 1),
                        matrix_shape(problem, y, rows, 1, Use::both), Places::sides);
}

Signature gemm_signature(const Problem& problem) {
  const std::int64_t m = problem[field::m];
  return signature_from(input(problem, field::a, problem[op_a], m, problem[k]),
                        input(problem, field::b, problem[op_b], problem[k], problem.n()),
                        matrix_shape(problem, c, m, problem.n(), Use::both), Places::matrices);
}

constexpr Tiled tiled;
constexpr const Method* methods[] = {&tiled};

constexpr KeyOf<Gemv> gemv_keys[] = {key<&Gemv::n>(field::n),   key<&Gemv::m>(field::m).following(field::n),
                                     key<&Gemv::op>(field::op), key<&Gemv::a>(field::a),
                                     key<&Gemv::x>(field::x),   key<&Gemv::y>(y),
                                     Key{&field::mixed}};

constexpr KeyOf<Gemm> gemm_keys[] = {key<&Gemm::n>(field::n),
                                     key<&Gemm::m>(field::m).following(field::n),
                                     key<&Gemm::k>(k).following(field::n),
                                     key<&Gemm::op_a>(op_a),
                                     key<&Gemm::op_b>(op_b),
                                     key<&Gemm::a>(field::a),
                                     key<&Gemm::b>(field::b),
                                     key<&Gemm::c>(c),
                                     Key{&field::mixed}};

}  // namespace

constinit const Operation gemv = {.name = "gemv",
                                  .family = "product",
                                  .fields = fields<gemv_keys>(),
                                  .limit = {.instead = "cuBLAS"},
                                  .signature = gemv_signature,
                                  .methods = methods};

constinit const Operation gemm = {.name = "gemm",
                                  .family = "product",
                                  .fields = fields<gemm_keys>(),
                                  .limit = {.instead = "cuBLAS"},
                                  .signature = gemm_signature,
                                  .methods = methods};

}  // namespace shoal::generator::product
