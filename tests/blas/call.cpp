#include "call.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "catalogue.hpp"
#include "plan/roles.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using generator::Shape;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double blas_limit = 16;  // of BLAS's own tests

bool is_trsm(const Problem& problem) { return problem.operation == Operation::trsm; }

CBLAS_TRANSPOSE blas_op(Op op) {
  return op == Op::none ? CblasNoTrans : op == Op::transpose ? CblasTrans : CblasConjTrans;
}

int blas_size(Index size) { return static_cast<int>(size); }
int blas_ld(const Matrix& matrix) { return std::max(1, blas_size(matrix.rows())); }

Matrix blas_product(const Problem& problem, const Triple& system, Value alpha, Value beta) {
  const auto& [a, b, old] = system;
  Matrix c = old;
  if (problem.operation == Operation::gemv) {
    cblas_zgemv(CblasColMajor, blas_op(problem.op), blas_size(problem.m), blas_size(problem.n), &alpha,
                a.values().data(), blas_ld(a), b.values().data(), 1, &beta, c.values().data(), 1);
  } else {
    cblas_zgemm(CblasColMajor, blas_op(problem.op), blas_op(problem.op_b), blas_size(problem.m),
                blas_size(problem.n), blas_size(problem.k), &alpha, a.values().data(), blas_ld(a),
                b.values().data(), blas_ld(b), &beta, c.values().data(), blas_ld(c));
  }
  return c;
}

Matrix blas_solution(const Problem& problem, const Triple& system, Value alpha) {
  Matrix x = system[1];
  cblas_ztrsm(CblasColMajor, problem.side == Side::left ? CblasLeft : CblasRight,
              problem.triangle == Triangle::lower ? CblasLower : CblasUpper, blas_op(problem.op),
              problem.diagonal == Diagonal::unit ? CblasUnit : CblasNonUnit, blas_size(x.rows()),
              blas_size(x.columns()), &alpha, system[0].values().data(), blas_ld(system[0]),
              x.values().data(), blas_ld(x));
  return x;
}

Matrix magnitudes(Matrix matrix) {
  for (Value& entry : matrix.values()) entry = std::abs(entry.real()) + std::abs(entry.imag());
  return matrix;
}

// What each entry's error is measured against: the sum of its terms' magnitudes, or a solution's largest
// entry.
Matrix gauge_of(const Problem& problem, Triple system, Value alpha, Value beta, const Matrix& right) {
  if (is_trsm(problem)) {
    double largest = 0;
    for (const Value entry : right.values()) largest = std::max(largest, std::abs(entry));
    return {right.rows(), right.columns(), largest * std::max(1.0, std::sqrt(problem.n) / 4)};
  }
  for (Matrix& matrix : system) matrix = magnitudes(matrix);
  return blas_product(problem, system, std::abs(alpha), std::abs(beta));
}

void check_answer(const Problem& problem, const BlasCall& call, Index k, const Matrix& answer) {
  Triple system = call.systems[k];
  const auto shapes = generator::operands_of(problem);
  for (const std::size_t i : {0, 1}) {
    if (shapes[i].layout.kind() == Layout::Kind::shared) system[i] = call.systems.front()[i];
  }
  const Value alpha = call.alpha.value_or(1);
  const Value beta = call.beta.value_or(0);
  const Matrix right =
      is_trsm(problem) ? blas_solution(problem, system, alpha) : blas_product(problem, system, alpha, beta);
  const Matrix gauge = gauge_of(problem, system, alpha, beta, right);
  const double unit = precision(problem.type).eps() * blas_limit;
  for (std::size_t e = 0; e < right.values().size(); ++e) {
    if (std::abs(answer.values()[e] - right.values()[e]) <= unit * gauge.values()[e].real()) continue;
    fail(fmt::format("entry {} of system {} of {} is {}, and BLAS's is {}; alpha is {} and beta {}", e, k,
                     call.systems.size(), to_text(answer.values()[e]), to_text(right.values()[e]),
                     to_text(alpha), to_text(beta)));
  }
}

Matrix any_triangle(const Problem& problem, Random& random) {
  Matrix a = random.matrix(problem.type, problem.n, problem.n) * (0.5 / static_cast<double>(problem.n));
  for (Index j = 0; j < problem.n; ++j) {
    for (Index i = 0; i < problem.n; ++i) {
      if ((i > j) != (problem.triangle == Triangle::lower)) a(i, j) = not_a_number;
    }
    a(j, j) = problem.diagonal == Diagonal::unit ? not_a_number
                                                 : random.unit(problem.type) * (1.5 + random.real() / 2);
  }
  return rounded(problem.type, a);
}

// A call's operands on the device.
class Placed {
 public:
  Placed(const Problem& problem, const BlasCall& call) : in_place_(call.in_place) {
    arguments_.batch = std::ssize(call.systems);
    if (call.alpha) arguments_.alpha = *call.alpha;
    if (call.beta) arguments_.beta = *call.beta;
    const auto roles = detail::roles_of(problem);
    for (std::size_t i = 0; i < (in_place_ ? 2 : 3); ++i) {
      const detail::Role& role = roles[i];
      if (arguments_.batch * role.rows * role.columns == 0) continue;
      Storage& storage = storages_[i].emplace(
          problem.type, role.layout, Extents{arguments_.batch, role.rows, role.columns}, call.spacings[i]);
      for (Index k = 0; k < storage.matrices(); ++k) storage.set(k, call.systems[k][i]);
      storage.upload(engine());
      arguments_.*role.member = role.written ? storage.writable() : storage.readable();
      if (in_place_ && i == 1) arguments_.x = storage.writable();
    }
  }

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }

  std::vector<Matrix> outputs() {
    std::vector<Matrix> found;
    for (std::size_t i = 0; i < storages_.size(); ++i) {
      std::optional<Storage>& storage = storages_[i];
      if (!storage) continue;
      storage->download();
      if (i < (in_place_ ? 1 : 2)) {
        if (!storage->unchanged()) fail("an input changed");
        continue;
      }
      if (!storage->padding_unchanged()) fail("the output's padding changed");
      for (Index k = 0; k < storage->matrices(); ++k) found.push_back(storage->get(k));
    }
    return found;
  }

 private:
  bool in_place_;
  std::array<std::optional<Storage>, 3> storages_;
  Arguments arguments_;
};

}  // namespace

Matrix of_nan(const Matrix& shape) { return {shape.rows(), shape.columns(), {not_a_number, not_a_number}}; }

BlasCall any_systems(const Problem& problem, Index count, Random& random) {
  const auto shapes = generator::operands_of(problem);
  const auto draw = [&](const Shape& shape, Index k) {
    if (k > 0 && shape.layout.kind() == Layout::Kind::shared) return Matrix{};
    if (is_trsm(problem) && shape.slot == generator::Slot::a) return any_triangle(problem, random);
    return random.matrix(problem.type, shape.rows, shape.columns);
  };
  BlasCall call;
  for (Index k = 0; k < count; ++k)
    call.systems.push_back(
        {draw(shapes[0], k), draw(shapes[1], k), of_nan({shapes[2].rows, shapes[2].columns})});
  return call;
}

BlasCall any_call(const Problem& problem, Index count, Random& random) {
  BlasCall call = any_systems(problem, count, random);
  const auto scalar = [&] { return random.matrix(problem.type, 1, 1)(0, 0) * 4.0; };
  if (random.coin()) call.alpha = scalar();
  if (problem.multiplies() && random.coin()) {
    call.beta = random.coin() ? 1 : scalar();
    for (Triple& system : call.systems)
      system[2] = random.matrix(problem.type, system[2].rows(), system[2].columns());
  }
  if (random.coin()) {
    for (Spacing& spacing : call.spacings) spacing = {.gap = random.below(4), .offset = random.below(4)};
  }
  call.in_place = is_trsm(problem) && problem.x == problem.b && random.coin();
  return call;
}

std::vector<std::vector<Matrix>> launch_all(const Kernel& kernel, const std::vector<BlasCall>& calls) {
  std::vector<std::vector<Matrix>> first;
  for (const Plan& plan : kernel.plans) {
    std::vector<Placed> placed;
    placed.reserve(calls.size());
    std::vector<Arguments> batches(calls.size());
    for (std::size_t i = 0; i < calls.size(); ++i)
      batches[i] = placed.emplace_back(kernel.problem, calls[i]).arguments();
    plan.run_all(batches);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const std::vector<Matrix> outputs = placed[i].outputs();
      if (first.size() == i) first.push_back(outputs);
      if (!std::ranges::equal(outputs, first[i], same_bits)) fail("the order of the threads matters");
    }
  }
  return first;
}

void verify_all(const Kernel& kernel, const std::vector<BlasCall>& calls) {
  const std::vector<std::vector<Matrix>> outputs = launch_all(kernel, calls);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    for (Index k = 0; k < std::ssize(calls[i].systems); ++k)
      check_answer(kernel.problem, calls[i], k, outputs[i].at(k));
  }
}

Recipe any_recipe(Problem problem, Random& random) {
  using Kind = Layout::Kind;
  for (const Shape& shape : generator::operands_of(problem)) {
    Kind kind =
        random.pick({Kind::column_major, Kind::row_major, Kind::interleaved, Kind::pointers, Kind::shared});
    if (shape.written && kind == Kind::shared) kind = Kind::column_major;
    problem.*generator::layout_field(shape.slot) = any_layout(kind, shape.rows, shape.columns, random);
  }
  if (is_trsm(problem) && problem.b.kind() != Kind::shared && random.coin()) problem.x = problem.b;
  problem = generator::checked(problem);
  if (random.coin()) return {.problem = problem};
  return {.problem = problem, .config = random.pick(generator::candidates(problem, target()))};
}

Recipes recipes_of(std::initializer_list<std::string_view> texts) {
  Recipes recipes;
  for (const std::string_view text : texts) {
    for (const Problem& problem : generator::parse_problems(text)) recipes.push_back({.problem = problem});
  }
  return recipes;
}

}  // namespace shoal::test
