#include "dense/dense.hpp"

#include <utility>

namespace shoal::generator {
namespace {

Layout as_transposed(const Layout& layout) {
  const Layout::Kind kind = layout.kind();
  if (kind == Layout::Kind::interleaved || kind == Layout::Kind::shared) return layout;
  return kind == Layout::Kind::row_major ? Layout::column_major() : Layout::row_major();
}

}  // namespace

Dense::Dense(const Problem& given, Input input, Result wanted)
    : problem(given),
      type(given.type()),
      rows(static_cast<int>(rows_of(given))),
      n(static_cast<int>(given.n())),
      nrhs(given[field::nrhs]),
      a(given[field::a]),
      b(given[field::b]),
      x(given[field::x]),
      factors(input == Input::matrix),
      result(wanted),
      op(given[field::op]) {}

void Dense::transpose_a() {
  transposes_a = true;
  std::swap(rows, n);
  a = as_transposed(a);
}

void Dense::solve_from_the_right() {
  transpose_a();
  from_right = true;
  b = as_transposed(b);
  x = as_transposed(x);
}

bool Dense::shares_matrix() const {
  return a.kind() == Layout::Kind::shared && problem.has(field::b) && !problem[field::shifted] &&
         !problem[field::masked];
}

bool Dense::any_interleaved() const {
  constexpr Layout::Kind kind = Layout::Kind::interleaved;
  return a.kind() == kind || b.kind() == kind || x.kind() == kind;
}

Layout Dense::factor_layout() const {
  return a.kind() == Layout::Kind::shared && writes_factors() ? Layout{} : a;
}

Layout Dense::pivot_layout() const {
  return factor_layout().kind() == Layout::Kind::shared ? Layout::shared() : Layout::column_major();
}

DenseShapes::DenseShapes(const Dense& dense) {
  const Problem& problem = dense.problem;
  const bool overwrites = dense.writes_factors() && !forms_matrix(problem);
  a = matrix_shape(problem, field::a, dense.rows, dense.n, overwrites ? Use::both : Use::read);
  a.places = Places::matrices;

  // The other triangle must come back from a device group as it was.
  const bool in_part = dense.hermitian && !dense.clears_rest;
  factors = matrix_shape(problem, field::a, dense.rows, dense.n, in_part ? Use::both : Use::written);
  a.clears_rest = factors.clears_rest = dense.clears_rest;
  factors.name = "factors";
  if (dense.writes_factors()) factors.layout = dense.factor_layout();
  if (!assembles(problem)) factors.field = nullptr;
  factors.places = Places::matrices;
  factors.may_be = "a";
  if (dense.transposes_a) {
    std::swap(a.rows, a.columns);
    std::swap(factors.rows, factors.columns);
  }

  pivots = vector_shape("pivots", ElementType::i32, dense.n, dense.factors ? Use::written : Use::read);
  pivots.layout = dense.pivot_layout();
  pivots.places = Places::vectors;
  if (!dense.factors) pivots.goes_with = "a";

  b = matrix_shape(problem, field::b, dense.rows, dense.nrhs, Use::read);
  if (dense.from_right) std::swap(b.rows, b.columns);
  b.places = Places::sides;

  const Shape& input = dense.inverts() ? a : b;
  x = matrix_shape(problem, field::x, input.rows, input.columns, Use::written);
  x.places = input.places;
  x.may_be = input.name;
  x.spares_on_failure = dense.spares_input;
}

Signature signature_of(const Dense& dense) {
  const Problem& problem = dense.problem;
  const DenseShapes shapes(dense);
  Signature signature{.operands = {}, .info = dense.has_info()};
  std::vector<Shape>& all = signature.operands;
  if (!assembles(problem)) all.push_back(shapes.a);
  if (dense.writes_factors() && forms_matrix(problem)) all.push_back(shapes.factors);
  if (dense.has_pivots) all.push_back(shapes.pivots);
  all.insert(all.end(), dense.beside_factors.begin(), dense.beside_factors.end());
  if (dense.solves() && !problem[field::rhs]) all.push_back(shapes.b);
  if (dense.inverts() || (dense.solves() && !problem[field::consume])) all.push_back(shapes.x);
  all.insert(all.end(), dense.outputs.begin(), dense.outputs.end());
  all.insert(all.end(), dense.numbers.begin(), dense.numbers.end());
  if (dense.takes_alpha) signature.alpha = ScalarUse{};
  if (problem[field::shifted]) {
    signature.alpha = signature.beta =
        ScalarUse{.real_because = dense.hermitian ? "the shifted matrix would not be Hermitian" : ""};
    for (const std::string_view name : {"alphas", "betas"})
      all.emplace_back(number_shape(name, element_type(dense.shift_type()), Use::read)).optional = true;
  }
  return signature;
}

}  // namespace shoal::generator
