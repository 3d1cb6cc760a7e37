#include "trial.hpp"

#include <cstring>

#include <doctest/doctest.h>

#include "all.hpp"
#include "device.hpp"
#include "elements.hpp"

namespace shoal::test {
namespace {

using reference::Random;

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
      matrix(i, j) = reference::read_element(generator::element_type(type),
                                             reinterpret_cast<const std::byte*>(&block.at(at)));
    });
    return matrix;
  }

  void write(std::string& block, const Matrix& matrix) const {
    each([&](int i, int j, int at) {
      reference::write_element(generator::element_type(type), matrix(i, j),
                               reinterpret_cast<std::byte*>(&block.at(at)));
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
  return reference::rounded(trial.type(), a);
}

// Those that the reference's own factorisation gives a solve.
Matrix pivots_for(const generator::Problem& problem, const reference::System& system) {
  const generator::Problem solve = generator::make_problem(Getrs{.type = problem.type(), .n = problem.n()});
  return reference::reference_of(solve).stored(solve, system).at("pivots");
}

void check_system(const Trial& before, const Trial& after, int system) {
  const generator::Problem problem = before.problem();
  const bool factors = before.call.routine == GETRF;
  reference::Operands outputs{{factors ? "a" : "x", factors ? after.a(system) : after.b(system)}};
  if (factors && before.call.pivoted != 0) {
    outputs["pivots"] = Matrix::column(after.pivots(system));
    CHECK(to_text(outputs["pivots"]) == to_text(pivots_for(problem, before.systems[system])));
  }
  CHECK(reference::judge(problem, before.systems[system], outputs).fault() == "");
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
  const generator::Problem asked = problem();
  for (int k = 0; k < call.systems; ++k) {
    reference::System& system = systems.emplace_back();
    system.a = matrix_for(*this, k, random);
    system.b = random.matrix(type(), call.m, call.n);
    if (call.routine == TRSM)
      system.alpha = rounded(type(), Matrix(1, 1, {call.alpha[0], call.alpha[1]}))(0, 0);
    const reference::Operands stored = reference::reference_of(asked).stored(asked, system);
    place_of_a(*this, k).write(block, stored.at("a"));
    place_of_b(*this, k).write(block, system.b);
    if (stored.contains("pivots")) {
      for (int i = 0; i < n; ++i) {
        reference::write_element(ElementType::i32, stored.at("pivots")(i, 0),
                                 reinterpret_cast<std::byte*>(&block.at(call.pivots_at + (k * n + i) * 4)));
      }
    }
  }
}

generator::Problem Trial::problem() const {
  const int n = order();
  const auto op = static_cast<Op>(call.trans);
  const Pivoting pivoting = call.pivoted != 0 ? Pivoting::partial : Pivoting::none;
  const Descriptor by_routine[] = {
      Getrf{.type = type(), .n = n, .pivoting = pivoting},
      Getrs{.type = type(), .n = n, .nrhs = call.n, .op = op, .pivoting = pivoting},
      Getri{.type = type(), .n = n, .pivoting = pivoting},
      Inverse{.type = type(), .n = n},
      Trsm{.type = type(),
           .n = n,
           .nrhs = call.right != 0 ? call.m : call.n,
           .side = call.right != 0 ? Side::right : Side::left,
           .triangle = call.upper != 0 ? Triangle::upper : Triangle::lower,
           .op = op,
           .diagonal = call.unit != 0 ? Diagonal::unit : Diagonal::non_unit},
      Gesv{.type = type(), .n = n, .nrhs = call.n}};
  return generator::make_problem(by_routine[call.routine]);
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
    if (singular == 0) check_system(before, after, system);
    if (singular != 0 && before.call.routine == GESV) CHECK(same_bits(after.b(system), before.b(system)));
  }
}

}  // namespace shoal::test
