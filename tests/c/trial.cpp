#include "trial.hpp"

#include <cstring>

#include <doctest/doctest.h>

#include "device.hpp"
#include "lapack.hpp"
#include "problem/problem.hpp"
#include "ratios.hpp"

namespace shoal::test {
namespace {

// One matrix of a block.
struct Place {
  Type type;
  int start;
  int rows;
  int columns;
  int ld;

  template <class Visit>
  void each(const Visit& visit) const {
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i) visit(i, j, start + (j * ld + i) * generator::element_bytes(type));
    }
  }

  [[nodiscard]] Matrix read(const std::string& block) const {
    Matrix matrix(rows, columns);
    each([&](int i, int j, int at) {
      float narrow[2] = {};
      double wide[2] = {};
      std::memcpy(is_single(type) ? static_cast<void*>(narrow) : wide, &block.at(at),
                  generator::element_bytes(type));
      matrix(i, j) = is_single(type) ? Value(narrow[0], narrow[1]) : Value(wide[0], wide[1]);
    });
    return matrix;
  }

  void write(std::string& block, const Matrix& matrix) const {
    each([&](int i, int j, int at) {
      const Value wide = matrix(i, j);
      const std::complex<float> narrow(wide);
      std::memcpy(&block.at(at), is_single(type) ? static_cast<const void*>(&narrow) : &wide,
                  generator::element_bytes(type));
    });
  }
};

Place place_of_a(const Trial& trial, int system) {
  const Call& call = trial.call;
  return {trial.type(), (call.systems - 1 - system) * call.a_bytes, trial.order(), trial.order(), call.lda};
}

Place place_of_b(const Trial& trial, int system) {
  const Call& call = trial.call;
  return {trial.type(), call.b_at + (call.systems - 1 - system) * call.b_bytes, call.m, call.n, call.ldb};
}

bool takes_factors(const Call& call) { return call.routine == GETRS || call.routine == GETRI; }
bool reports_systems(const Call& call) { return call.routine != GETRS && call.routine != TRSM; }

// Counted from 1, or 0 for none.
int zero_column(const Trial& trial, int system) {
  return reports_systems(trial.call) && system % 5 == 3 ? 1 + system / 5 % trial.order() : 0;
}

// A dominant entry in each column settles the pivots. In single precision rounding could turn a near tie,
// and in a complex type cuBLAS ranks by the modulus, unlike LAPACK.
Matrix matrix_for(const Trial& trial, int system, Random& random) {
  const int n = trial.order();
  const bool pivots = trial.call.routine != TRSM && trial.call.pivoted != 0;
  Matrix a = random.matrix(trial.type(), n, n);
  if (!pivots || trial.type() != Type::f64) {
    a = a * (0.25 / n);
    for (int i = 0; i < n; ++i) a(i, i) += 2.0 * random.unit(trial.type());
    if (pivots) a = random.shuffled_rows(a);
  }
  if (const int column = zero_column(trial, system)) a.scale_column(column - 1, 0);
  return rounded(trial.type(), a);
}

double trsm_ratio(const Trial& before, const Trial& after, int system) {
  const Call& call = before.call;
  Matrix a = triangle_of(call.upper != 0 ? Triangle::upper : Triangle::lower, before.a(system));
  for (int i = 0; call.unit != 0 && i < a.rows(); ++i) a(i, i) = 1;
  const Value alpha = rounded(before.type(), Matrix(1, 1, {call.alpha[0], call.alpha[1]}))(0, 0);
  const Op side = call.right != 0 ? Op::transpose : Op::none;
  return solve_ratio(before.type(), applied(side, applied(static_cast<Op>(call.trans), a)),
                     applied(side, after.b(system)), applied(side, before.b(system) * alpha));
}

double ratio_of(const Trial& before, const Trial& after, int system) {
  const Type type = before.type();
  const Matrix& a = before.originals[system];
  switch (before.call.routine) {
    case GETRF: {
      const Pivots pivots = lapack::getrf(type, a).pivots;
      if (before.call.pivoted != 0) CHECK(to_text(after.pivots(system)) == to_text(pivots));
      return factor_ratio(type, a, after.a(system), pivots);
    }
    case GETRI:
    case MATINV: return inverse_ratio(type, a, after.b(system));
    case TRSM: return trsm_ratio(before, after, system);
    default:
      return solve_ratio(type, applied(static_cast<Op>(before.call.trans), a), after.b(system),
                         before.b(system));
  }
}

}  // namespace

Trial::Trial(const Call& shape) : call(shape) {
  Random random(name());
  const int element = generator::element_bytes(type());
  const int n = order();
  if (call.routine == GETRI || call.routine == MATINV) call.n = n;
  call.alpha[0] = -0.75;
  call.alpha[1] = 1.25;
  call.lda = n + 1;
  call.ldb = call.m + 2;
  call.systems = call.batch = 37;
  call.a_bytes = call.lda * n * element;
  call.b_bytes = call.ldb * call.n * element;
  call.b_at = call.systems * call.a_bytes;
  call.pivots_at = call.b_at + call.systems * call.b_bytes;
  call.info_at = call.pivots_at + call.systems * n * 4;
  call.bytes = call.info_at + call.systems * 4;
  call.status = call.host_info = 99;
  block.assign(call.bytes, '\x55');
  for (int system = 0; system < call.systems; ++system) {
    Matrix stored = originals.emplace_back(matrix_for(*this, system, random));
    if (takes_factors(call)) {
      const lapack::Factors factors = lapack::getrf(type(), stored);
      stored = factors.lu;
      std::memcpy(&block.at(call.pivots_at + system * n * 4), factors.pivots.data(), n * sizeof(int));
    }
    place_of_a(*this, system).write(block, stored);
    place_of_b(*this, system).write(block, random.matrix(type(), call.m, call.n));
  }
}

std::string Trial::name() const {
  constexpr const char* routines[] = {"getrf", "getrs", "getri", "matinv", "trsm", "gesv"};
  std::string text = "SDCZ"[call.type] + std::string(routines[call.routine]);
  for (const auto& [key, value] : {std::pair{" m=", call.m},
                                   {" n=", call.n},
                                   {" trans=", call.trans},
                                   {" pivoted=", call.pivoted},
                                   {" right=", call.right},
                                   {" upper=", call.upper},
                                   {" unit=", call.unit}})
    text.append(key).append(std::to_string(value));
  return text;
}

Matrix Trial::a(int system) const { return place_of_a(*this, system).read(block); }
Matrix Trial::b(int system) const { return place_of_b(*this, system).read(block); }

Pivots Trial::pivots(int system) const {
  Pivots values(order());
  std::memcpy(values.data(), &block.at(call.pivots_at + system * order() * 4), order() * sizeof(int));
  return values;
}

int Trial::info(int system) const {
  int value = 0;
  std::memcpy(&value, &block.at(call.info_at + system * 4), sizeof value);
  return value;
}

std::string Trial::without_outputs() const {
  std::string rest = block;
  for (int system = 0; system < call.systems; ++system) {
    const Place output = (call.routine == GETRF ? place_of_a : place_of_b)(*this, system);
    output.write(rest, Matrix(output.rows, output.columns));
  }
  if (reports_systems(call))
    rest.resize(call.routine == GETRF && call.pivoted != 0 ? call.pivots_at : call.info_at);
  return rest;
}

std::vector<Trial> cublas_trials() {
  std::vector<Trial> trials;
  const auto add = [&](Routine routine, int type, int m, int n, int pivoted, int trans = 0,
                       int triangular = 0) {
    Call call{};
    call.routine = routine;
    call.type = type;
    call.m = m;
    call.n = n;
    call.pivoted = pivoted;
    call.trans = trans;
    call.right = triangular & 1;
    call.upper = triangular >> 1 & 1;
    call.unit = triangular >> 2;
    trials.emplace_back(call);
  };
  add(GETRF, 1, 3, 1, 1);
  add(GETRF, 0, 2, 1, 0);
  add(GETRS, 2, 2, 3, 1, 2);
  add(GETRS, 1, 2, 1, 0, 1);
  add(GETRI, 0, 3, 3, 1);
  add(GETRI, 1, 2, 2, 0);
  add(MATINV, 3, 2, 2, 1);
  add(TRSM, 3, 3, 2, 0, 1, 0b011);
  add(TRSM, 0, 2, 3, 0, 0, 0b100);
  if (!on_gpu()) return trials;
  for (int type = 0; type < 4; ++type) {
    const int small = 7 - type;
    const int middle = 16 - 2 * type;
    const int large = 54 - 7 * type;
    for (const int n : {small, middle, large}) {
      add(GETRF, type, n, 1, 1);
      add(GETRS, type, n, 1 + n % 6, 1, (n + type) % 3);
    }
    add(GETRI, type, type % 2 == 0 ? middle : large, 0, 1);
    add(MATINV, type, type % 2 == 0 ? small : middle, 0, 1);
    for (const Routine routine : {GETRF, GETRS, GETRI}) add(routine, type, small, 2, 0);
    add(TRSM, type, middle, small, 0, type % 3, 2 * type);
    add(TRSM, type, large, small, 0, (type + 2) % 3, 7 - 2 * type);
  }
  return trials;
}

void check_outcome(const Trial& before, const Trial& after) {
  INFO(before.name());
  CHECK(after.call.status == 0);
  if (after.call.status != 0) return;
  if (before.call.routine == GETRS) CHECK(after.call.host_info == 0);
  const bool rest_untouched = after.without_outputs() == before.without_outputs();
  CHECK(rest_untouched);
  for (int system = 0; system < before.call.systems; ++system) {
    CAPTURE(system);
    const int singular = zero_column(before, system);
    if (reports_systems(before.call)) CHECK(after.info(system) == singular);
    if (singular == 0) CHECK(ratio_of(before, after, system) < ratio_limit);
    if (singular != 0 && before.call.routine == GESV) CHECK(same_bits(after.b(system), before.b(system)));
  }
}

}  // namespace shoal::test
