// A system's a and b are the two inputs as they are stored. The output's old value, which only a beta needs,
// is among those that are given.
#include "reference.hpp"

#include <cmath>

#include "product/sizes.hpp"

namespace shoal::reference::product {
namespace {

using generator::product::Product;

constexpr double blas_limit = 16;  // of BLAS's own tests

Matrix magnitudes(Matrix matrix) {
  for (Value& entry : matrix.values()) entry = std::abs(entry.real()) + std::abs(entry.imag());
  return matrix;
}

class Products final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {.forms = {"gemv op=none,transpose,adjoint",
                      "gemm op_a=none,transpose,adjoint op_b=none,transpose,adjoint",
                      "gemm op_a=none,transpose,adjoint op_b=none,transpose,adjoint"},
            // One of each way of tiling.
            .corners = {"gemv f32 n=3", "gemv f64 n=3 a=shared",
                        "gemv c64 m=70 n=45 op=adjoint x=shared y=row-major:2", "gemv f32 n=128 a=shared",
                        "gemm f64 n=13", "gemm c128 m=5 n=3 k=6 b=shared op_b=adjoint",
                        "gemm f32 m=5 n=133 k=50 b=shared", "gemv f64 m=70 n=37 a=shared",
                        "gemm c128 m=35 n=21 k=43 op_a=adjoint"},
            .ranges = {"gemv f32,f64 n=1..130", "gemm f32,f64 n=1..33,48,64,100,128",
                       "gemv c64,c128 n=1,2,7,32,65", "gemm c64,c128 n=1,2,7,32,65",
                       "gemv f32,f64,c64,c128 n=8,31,128,257 a=shared"},
            .large = {"gemv f64 n=512 op=transpose", "gemm f32 m=512 n=130 k=2",
                      "gemm f64 m=511 n=3 k=509 a=interleaved",
                      "gemv f32,c128 m=1,512 n=1,512 op=none,adjoint a=column-major,shared",
                      "gemm f32,f64,c64,c128 n=512"},
            .timed = {"gemv f32,f64 n=3,16,128", "gemv f32 n=128 a=shared", "gemv f64 n=33 op=transpose",
                      "gemm f32,f64 n=4,16,64,256", "gemm c128 n=32"}};
  }

  [[nodiscard]] double real_flops(const Problem& problem) const override {
    const Product sizes(problem);
    return 2.0 * sizes.m * sizes.n * sizes.k;
  }

  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    const Product sizes(problem);
    return with_any_b(problem, "dense", random.matrix(problem.type(), sizes.a.rows, sizes.a.columns), random);
  }

  void zero_columns(const Problem& problem, System& system, Index first, Index end) const override {
    Reference::zero_columns(problem, system, first, end);
    system.info = 0;
  }

  [[nodiscard]] Operands stored(const Problem& problem, const System& system) const override {
    return {{"a", system.a}, {Product(problem).b.name, system.b}};
  }

  // As in BLAS's tests, each entry's error is measured against the sum of its terms' magnitudes.
  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    const Product sizes(problem);
    const Wide alpha = system.alpha.value_or(1);
    const Wide beta = system.beta.value_or(0);
    const Matrix a = alpha == Wide(0) ? Matrix(sizes.m, 0) : applied(sizes.op_a, system.a);
    const Matrix b = alpha == Wide(0) ? Matrix(0, sizes.n) : applied(sizes.op_b, system.b);
    const Matrix old = beta == Wide(0) ? Matrix(sizes.m, sizes.n) : system.given.at(sizes.c.name);
    if (!all_finite(a) || !all_finite(b)) return;

    const Matrix of_a = magnitudes(a);
    const Matrix of_b = magnitudes(b);
    const Matrix of_old = magnitudes(old);
    const Column zeros(sizes.m);
    for (const ColumnGroup& group : groups_of(sizes.n, a, verdict.steps)) {
      const Column found = group.sum(verdict[sizes.c.name]);
      const Column kept = group.sum(old);
      const Column kept_size = group.sum(of_old);
      const Column negated = less_product(zeros, a, group.sum(b));
      const Column negated_size = less_product(zeros, of_a, group.sum(of_b));
      for (Index i = 0; i < sizes.m; ++i) {
        const Real error = modulus(found[i] + alpha * negated[i] - beta * kept[i]);
        const Real gauge = modulus(beta) * kept_size[i].real() - modulus(alpha) * negated_size[i].real();
        verdict.measure(
            "the product",
            ratio_limit / blas_limit * in_round_offs(problem.type(), error, gauge / group.growth(sizes.n)));
      }
    }
  }
};

}  // namespace

const Reference& instance() {
  static const Products products;
  return products;
}

}  // namespace shoal::reference::product
