#include "reference.hpp"

#include <algorithm>
#include <cmath>

#include "band/storage.hpp"

namespace shoal::reference::band {
namespace {

namespace own = generator::band;

Index matrices_of(const Problem& problem) { return shares_a(problem) ? 1 : problem[own::lines]; }

Value junk() { return {std::nan(""), std::nan("")}; }

// In the rows of LAPACK's factors, and for a periodic matrix in the order 0, n - 1, 1, n - 2, ...
Matrix ready_to_factor(const Problem& problem, const Matrix& a) {
  const own::Band band(problem);
  const Index n = problem.n();
  const auto place = [&](Index i) {
    return !problem[own::periodic] ? i : 2 * i < n ? 2 * i : 2 * (n - i) - 1;
  };
  Matrix lu(band.factor_rows(), n);
  Storage(problem).for_each(
      [&](Index r, Index i, Index j) { lu(band.width() - 1 + place(i) - place(j), place(j)) += a(r, j); });
  return lu;
}

Operands factored(const Problem& problem, const Matrix& a) {
  const own::Band band(problem);
  const Index n = problem.n();
  Matrix lu = ready_to_factor(problem, a);
  Matrix pivots(n, 1);
  const auto at = [&](Index i, Index j) -> Value& { return lu(band.width() - 1 + i - j, j); };
  for (Index k = 0; k < n; ++k) {
    const Index end = std::min(n, k + band.below + 1);
    Index best = k;
    for (Index i = k + 1; i < end; ++i) best = std::abs(at(i, k)) > std::abs(at(best, k)) ? i : best;
    pivots(k, 0) = static_cast<double>(best + 1);
    for (Index j = k; j < std::min(n, k + band.width()); ++j) {
      std::swap(at(k, j), at(best, j));
      for (Index i = k + 1; i < end && at(k, k) != 0.0; ++i)
        at(i, j) = j == k ? at(i, k) / at(k, k) : at(i, j) - at(i, k) * at(k, j);
    }
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = j + 1 - band.width(); i <= j + band.below; ++i)
      at(i, j) = i < 0 || i >= n ? junk() : at(i, j);
  }
  return {{"a", rounded(problem.type(), lu)}, {"pivots", pivots}};
}

// The entries that are not to be read are NaN.
Operands as_band(const Problem& problem, const Matrix& a) {
  const Index spare = own::Band(problem).spare_rows;
  Matrix stored(spare + a.rows(), a.columns(), junk());
  Storage(problem).for_each([&](Index r, Index, Index j) { stored(spare + r, j) = a(r, j); });
  return {{"a", stored}};
}

// A tridiagonal matrix has blocks of order 1, and a column of each diagonal for each line.
Operands as_diagonals(const Problem& problem, const Matrix& a) {
  const Storage storage(problem);
  const bool blocks = problem.has(own::count);
  const Index n = blocks ? problem.n() : 1;
  Operands operands;
  for (const auto& [name, first_row] :
       {std::pair<std::string_view, Index>{"du", 0}, {"d", n}, {"dl", 2 * n}}) {
    const generator::Shape shape = *signature_of(problem).find(name);
    const bool stacked = !blocks || shape.layout.kind() == Layout::Kind::row_major;
    Matrix& diagonal = operands[name] = Matrix(shape.rows, shape.columns);
    for (Index j = 0; j < shape.columns; ++j) {
      for (Index i = 0; i < shape.rows; ++i) {
        const Index line = blocks ? 0 : j;
        const Index column = (stacked ? i / n * n + j - line : j) + (first_row == 0 ? n : 0);
        diagonal(i, j) = a(first_row + i % n, line * storage.order() + column % storage.order());
      }
    }
  }
  return operands;
}

// norm(b - A x) / (norm(A) norm(x) eps) for column c.
double solution_ratio(const Problem& problem, const System& system, const Matrix& x, Index c) {
  const Storage storage(problem);
  const Index first = matrices_of(problem) > 1 ? c * storage.order() : 0;
  Column residual = ColumnGroup{c, x.columns()}.sum(system.b);
  std::vector<Real> norms(storage.order());
  storage.for_each([&](Index r, Index i, Index j) {
    residual[i] -= Wide(system.a(r, first + j)) * Wide(x(j, c));
    norms[j] += modulus(system.a(r, first + j));
  });
  return in_round_offs(problem.type(), norm(residual), std::ranges::max(norms) * column_norm(x, c));
}

// norm(P L U - A) / (n norm(A) eps), by undoing the steps on each column of U.
void judge_factors(const Problem& problem, const Matrix& a, const Matrix& lu, Verdict& verdict) {
  const own::Band band(problem);
  const Index n = problem.n();
  const Index diagonal = band.width() - 1;
  const Matrix& pivots = verdict["pivots"];
  for (Index k = 0; k < n; ++k) {
    const double row = pivots(k, 0).real() - 1;
    verdict.expect_entry(
        "pivots", k, 0,
        row >= static_cast<double>(k) && row < static_cast<double>(std::min(n, k + band.below + 1)));
  }
  if (!verdict.fault().empty() || !all_finite(a)) return;
  const Matrix given = ready_to_factor(problem, a);
  Real worst = 0;
  for (Index j = 0; j < n; ++j) {
    Column column(lu.rows());
    for (Index r = 0; r < lu.rows(); ++r) {
      const Index i = j + r - diagonal;
      if (r <= diagonal) column[r] = lu(r, j);
      if (i < 0 || i >= n ? lu(r, j) != 0.0 : r > diagonal && !(std::abs(lu(r, j)) < 1.5))
        return verdict.reject("a factor is out of place");
    }
    for (Index k = j; k >= std::max<Index>(0, j - diagonal); --k) {
      const Index r = diagonal + k - j;
      for (Index below = 1; below <= band.below; ++below)
        column[r + below] += Wide(lu(diagonal + below, k)) * column[r];
      std::swap(column[r], column[r + static_cast<Index>(pivots(k, 0).real()) - 1 - k]);
    }
    for (Index r = 0; r < lu.rows(); ++r) column[r] -= given(r, j);
    worst = std::max(worst, norm(column));
  }
  verdict.measure(
      "the factors",
      all_finite(lu) ? in_round_offs(problem.type(), worst, static_cast<Real>(n) * norm(given)) : infinite);
}

class Bands final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {
        .forms = {"gtsv periodic=false,true", "gbsv kl=0,1,2,3,5,9 ku=0,1,2,4,7 storage=compact,lapack",
                  "btsv count=1,2,5", "gbtrf kl=0,1,3,6 ku=0,2,5 storage=compact,lapack",
                  "gbtrs kl=0,2,7 ku=0,1,4", "gttrf periodic=false,true", "gttrs periodic=false,true"},
        .corners = {"gtsv f64 n=2,3,200", "gtsv f32 n=37 periodic b=interleaved",
                    "gtsv c64 n=20 nrhs=5 a=shared b=row-major", "gbsv f64 n=4,40 kl=2 ku=2",
                    "gbtrs f32 n=9 kl=2 ku=1 a=shared", "btsv f64 n=3 count=4 nrhs=5"},
        .ranges = {"gtsv f64 n=1..34,100,129,256,300", "gtsv f32 n=1..20,63,257 periodic",
                   "gtsv f64 n=16,17,64,300 a=interleaved b=interleaved",
                   "gbsv f64 n=3,50 kl=2,4,8,16 ku=2,8,16", "btsv f64 n=1..8,12,16 count=6"},
        .large = {"gtsv f32 n=4500 periodic", "gtsv f64 n=2048,4096,65536", "gtsv f32 n=5000 b=interleaved",
                  "gbsv f64 n=65536 kl=2 ku=2", "gbsv c128 n=600 kl=16 ku=16", "gbsv f32 n=600 kl=32 ku=32",
                  "gtsv c128 n=262144", "btsv f64 n=2 count=65536"},
        .stackless = {"gtsv f32 n=16,256,1024", "gbsv f64 n=256 kl=2,8 ku=2,8", "btsv f64 n=2,5 count=32"},
        .timed = {"gtsv f64,f32 n=16,64,100,256,1000,1024,65536",
                  "gtsv f64,f32 n=16,64,100,256,1000,1024 a=interleaved b=interleaved",
                  "gtsv f64,f32 n=65,520,3000", "gtsv f64,f32 n=65,520,3000 a=interleaved b=interleaved",
                  "gtsv f64 n=256 periodic",
                  "gbsv f64 n=16,64,256,1024 kl=2 ku=2 a=interleaved b=interleaved",
                  "gbsv f64 n=64,256 kl=4 ku=4", "gbsv f64 n=64,256 kl=8 ku=8", "gbsv f64 n=256 kl=16 ku=16",
                  "btsv f64 n=2,3,5 count=32 a=interleaved b=interleaved", "btsv f64 n=5,16 count=32",
                  "gtsv f64 n=256 lines=256 a=shared b=column-major,row-major",
                  "gtsv f64 n=256 a=shared b=interleaved", "gttrs f64 n=256 a=shared"}};
  }

  [[nodiscard]] double real_flops(const Problem& problem) const override {
    const Storage storage(problem);
    const own::Band band(problem);
    const Index below = problem.has(own::count) ? problem.n() : band.below;
    const Index factoring = own::takes_factors(problem) ? 0 : 2 * below * storage.rows() + 1;
    const Index solving = problem.has(field::b) ? 2 * (below + storage.rows()) * problem[field::nrhs] : 0;
    return static_cast<double>(storage.order() * problem[own::lines] * (factoring + solving));
  }

  // A random band with more diagonals on one side is so ill-conditioned that its solution overflows, and
  // blocks need to be dominant. The dominant entries leave the diagonal in pairs, so that rows are still
  // exchanged.
  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    const Storage storage(problem);
    const bool blocks = problem.has(own::count);
    Matrix a = random.matrix(problem.type(), storage.rows(), storage.order() * matrices_of(problem));
    if (!blocks && problem[own::kl] == problem[own::ku]) return with_any_b(problem, "random", a, random);
    std::vector<bool> taken(storage.order());
    for (Index j = 0; j < storage.order(); ++j) {
      if (taken[j]) continue;
      const Index reach =
          blocks ? problem.n() - 1 - j % problem.n() : std::min(problem[own::kl], problem[own::ku]);
      Index other = std::min(j + random.between(0, reach), storage.order() - 1);
      if (taken[other]) other = j;
      taken[other] = true;
      const Index diagonal = blocks ? problem.n() + j % problem.n() : problem[own::ku];
      a(diagonal + other - j, j) = random.unit(problem.type()) * static_cast<double>(storage.rows() + 1);
      a(diagonal - (blocks ? 0 : other - j), other) =
          random.unit(problem.type()) * static_cast<double>(storage.rows() + 1);
    }
    return with_any_b(problem, "dominant", a, random);
  }

  [[nodiscard]] Operands stored(const Problem& problem, const System& system) const override {
    Operands operands = own::takes_factors(problem) ? factored(problem, system.a)
                        : problem.has(own::kl)      ? as_band(problem, system.a)
                                                    : as_diagonals(problem, system.a);
    operands["b"] = system.b;
    return operands;
  }

  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    if (problem.has(own::factors)) {
      const Matrix* lu = verdict.find("a");
      return judge_factors(problem, system.a, lu != nullptr ? *lu : verdict["factors"], verdict);
    }
    if (system.info != 0 || !all_finite(system.a) || !all_finite(system.b)) return;
    const Matrix& x = verdict["x"];
    if (system.x) verdict.compare("x", *system.x, 8 * precision(problem.type()).eps());
    for (Index c = 0; c < x.columns() && x.rows() > 0; ++c)
      verdict.measure("the solution", worse(0, solution_ratio(problem, system, x, c)));
  }
};

}  // namespace

const Reference& instance() {
  static const Bands bands;
  return bands;
}

}  // namespace shoal::reference::band
