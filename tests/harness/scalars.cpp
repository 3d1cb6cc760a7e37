#include "scalars.hpp"

namespace shoal::test {
namespace {

Matrix plus_diagonal(Matrix matrix, Value value) {
  for (Index i = 0; i < matrix.rows(); ++i) matrix(i, i) += value;
  return matrix;
}

// The scalars have few digits, so a zero column stays one.
void unshift(const Problem& problem, Batch& batch, Random& random) {
  const Type type = problem.type();
  const auto unit = [&, of_scalars = signature_of(problem).find("alphas")->element] {
    return random.unit(static_cast<Type>(of_scalars));
  };
  const Value all_alpha = random.pick({1.0, 0.5, 0.0}) * unit();
  const Value all_beta = random.pick({1.0, 2.0}) * unit();
  const bool alphas = random.coin();
  const bool betas = random.coin();
  for (System& system : batch) {
    const double size = power_of_two(random.between(-2, 1));
    const auto own = [&](std::string_view name, bool listed, Value value) {
      if (!listed) return Value(1);
      // A shared matrix must stay as dominant, or as definite, as the first system's.
      if (shares_a(problem)) value = alphas && betas ? size : 1;
      system.given[name] = Matrix(1, 1, value);
      return value;
    };
    const Value alpha = all_alpha * own("alphas", alphas, 0.75 * unit());
    const Value beta = all_beta * own("betas", betas, size * unit());
    system.alpha = all_alpha;
    system.beta = all_beta;
    if (system.a.values().empty()) continue;
    const Matrix stored = shares_a(problem) && &system != batch.data()
                              ? batch.front().given.at("a")
                              : rounded(type, plus_diagonal(system.a, -alpha) * (1.0 / beta));
    system.given["a"] = stored;
    system.a = rounded(type, plus_diagonal(stored * beta, alpha));
  }
}

}  // namespace

Batch with_any_scalars(const Problem& problem, Batch batch, Random& random) {
  if (problem[field::shifted]) {
    unshift(problem, batch, random);
    return batch;
  }
  generator::Signature signature = signature_of(problem);
  const auto scalar = [&] { return random.matrix(problem.type(), 1, 1)(0, 0) * 4.0; };
  std::optional<Value> alpha;
  std::optional<Value> beta;
  if (signature.alpha && random.coin()) alpha = scalar();
  if (signature.beta && random.coin()) beta = random.coin() ? 1 : scalar();
  for (System& system : batch) {
    system.alpha = alpha;
    system.beta = beta;
    if (!beta) continue;
    if (problem[field::mixed]) signature = signature_of(with_order(problem, system.a.rows()));
    for (const generator::Shape& shape : signature.operands) {
      if (shape.scaled_by_beta)
        system.given[shape.name] = random.matrix(problem.type(), shape.rows, shape.columns);
    }
  }
  return batch;
}

}  // namespace shoal::test
