// Each package of SUNDIALS with Shoal's solver, against its own dense one.
#include "robertson.hpp"

#include <functional>
#include <random>

#include <arkode/arkode_arkstep.h>
#include <cvode/cvode.h>
#include <ida/ida.h>
#include <kinsol/kinsol.h>

namespace shoal::test {
namespace {

using States = std::vector<Reals>;

// advance(end, &reached) must bring the cells to each of the times.
States states_of(Reactor& reactor, const std::vector<double>& ends,
                 const std::function<int(double, sunrealtype*)>& advance) {
  States states;
  for (const double end : ends) {
    sunrealtype reached = 0;
    reactor.require_success({advance(end, &reached)});
    states.emplace_back(entries_of(reactor.y).begin(), entries_of(reactor.y).end());
  }
  return states;
}

States by_cvode(Reactor& reactor) {
  void* cvode = reactor.sun.own(CVodeCreate(CV_BDF, reactor.sun.context), [](void* own) { CVodeFree(&own); });
  reactor.require_success({CVodeInit(cvode, rates, 0, reactor.y), CVodeSetUserData(cvode, &reactor.cells),
                           CVodeSStolerances(cvode, relative_tolerance, absolute_tolerance),
                           CVodeSetLinearSolver(cvode, reactor.lu, reactor.a),
                           CVodeSetJacFn(cvode, jacobian)});
  return states_of(reactor, {0.4, 4, 40, 400}, [&](double end, sunrealtype* reached) {
    return CVode(cvode, end, reactor.y, reached, CV_NORMAL);
  });
}

// The residual is f(y) - y'.
States by_ida(Reactor& reactor) {
  const auto residual = [](sunrealtype t, N_Vector y, N_Vector slope, N_Vector rest, void* data) {
    rates(t, y, rest, data);
    N_VLinearSum(1, rest, -1, slope, rest);
    return 0;
  };
  const auto derivative = [](sunrealtype, sunrealtype shift, N_Vector y, N_Vector, N_Vector, SUNMatrix a,
                             void* data, N_Vector, N_Vector,
                             N_Vector) { return shifted_jacobian(y, shift, a, data); };
  N_Vector slope = reactor.sun.vector(Reals(reactor.rows));
  rates(0, reactor.y, slope, &reactor.cells);
  void* ida = reactor.sun.own(IDACreate(reactor.sun.context), [](void* own) { IDAFree(&own); });
  reactor.require_success({IDAInit(ida, residual, 0, reactor.y, slope), IDASetUserData(ida, &reactor.cells),
                           IDASStolerances(ida, relative_tolerance, absolute_tolerance),
                           IDASetLinearSolver(ida, reactor.lu, reactor.a), IDASetJacFn(ida, derivative)});
  return states_of(reactor, {0.4, 4, 40, 400}, [&](double end, sunrealtype* reached) {
    return IDASolve(ida, end, reached, reactor.y, slope, IDA_NORMAL);
  });
}

// With WithMass, it solves 2 y' = 2 f(y), and so factors and multiplies by a mass matrix too.
template <bool WithMass>
States by_arkode(Reactor& reactor) {
  const auto scaled_rates = [](sunrealtype t, N_Vector y, N_Vector f, void* data) {
    rates(t, y, f, data);
    N_VScale(WithMass ? 2 : 1, f, f);
    return 0;
  };
  const auto scaled_jacobian = [](sunrealtype, N_Vector y, N_Vector, SUNMatrix a, void* data, N_Vector,
                                  N_Vector, N_Vector) {
    return shifted_jacobian(y, 0, a, data) | SUNMatScaleAdd(WithMass ? 1 : 0, a, a);
  };
  const auto mass = [](sunrealtype, SUNMatrix m, void*, N_Vector, N_Vector, N_Vector) {
    return SUNMatZero(m) | SUNMatScaleAddI(1, m) | SUNMatScaleAddI(1, m);
  };
  void* arkode = reactor.sun.own(ARKStepCreate(nullptr, scaled_rates, 0, reactor.y, reactor.sun.context),
                                 [](void* own) { ARKodeFree(&own); });
  reactor.require_success({ARKodeSetUserData(arkode, &reactor.cells), ARKodeSetMaxNumSteps(arkode, 10'000),
                           ARKodeSetPredictorMethod(arkode, 1),
                           ARKodeSStolerances(arkode, relative_tolerance, absolute_tolerance),
                           ARKodeSetLinearSolver(arkode, reactor.lu, reactor.a),
                           ARKodeSetJacFn(arkode, scaled_jacobian)});
  if (WithMass) {
    SUNMatrix m = reactor.matrix();
    reactor.require_success(
        {ARKodeSetMassLinearSolver(arkode, reactor.solver(m), m, SUNFALSE), ARKodeSetMassFn(arkode, mass)});
  }
  return states_of(reactor, {0.4}, [&](double end, sunrealtype* reached) {
    return ARKodeEvolve(arkode, end, reactor.y, reached, ARK_NORMAL);
  });
}

// One backward Euler step of length 1, which solves f(y) - y + y(0) = 0.
States by_kinsol(Reactor& reactor) {
  const auto residual = [](N_Vector y, N_Vector rest, void* data) {
    rates(0, y, rest, data);
    N_VLinearSum(1, rest, -1, y, rest);
    for (std::size_t row = 0; row < entries_of(rest).size(); row += 3) entries_of(rest)[row] += 1;
    return 0;
  };
  const auto derivative = [](N_Vector y, N_Vector, SUNMatrix a, void* data, N_Vector, N_Vector) {
    return shifted_jacobian(y, 1, a, data);
  };
  N_Vector ones = reactor.sun.vector(Reals(reactor.rows, 1));
  void* kinsol = reactor.sun.own(KINCreate(reactor.sun.context), [](void* own) { KINFree(&own); });
  reactor.require_success({KINInit(kinsol, residual, reactor.y), KINSetUserData(kinsol, &reactor.cells),
                           KINSetFuncNormTol(kinsol, 1e-12), KINSetScaledStepTol(kinsol, 1e-18),
                           KINSetMaxSetupCalls(kinsol, 1), KINSetLinearSolver(kinsol, reactor.lu, reactor.a),
                           KINSetJacFn(kinsol, derivative), KINSol(kinsol, reactor.y, KIN_NONE, ones, ones)});
  return {Reals(entries_of(reactor.y).begin(), entries_of(reactor.y).end())};
}

// Returns the first species of a cell that has Robertson's own rates, in each state.
//
// A dense matrix of all the cells would take 7 GB. One cell of each kind has the same mean error, by which
// the packages choose their steps.
Reals check_against_dense_solver(States (*solve)(Reactor&), double tolerances) {
  const int kinds = on_gpu() ? 200 : 4;
  Cells all{.kinds = std::vector<int>(on_gpu() ? 10'000 : 12), .kind_count = kinds};
  for (int cell = 0; cell < all.size(); ++cell) all.kinds[cell] = cell % kinds;
  Reactor few({{all.kinds.begin(), all.kinds.begin() + kinds}, kinds}, true);
  const States reference = solve(few);
  std::ranges::shuffle(all.kinds, std::mt19937(3));
  Reactor many(all, false);
  const States found = solve(many);

  double worst = 0;
  Reals first_species;
  for (std::size_t time = 0; time < found.size(); ++time) {
    for (int row = 0; row < many.rows; ++row) {
      const double right = reference[time][3 * all.kinds[row / 3] + row % 3];
      const double error =
          std::abs(found[time][row] - right) / (relative_tolerance * std::abs(right) + absolute_tolerance);
      if (std::isnan(error) || error > worst) worst = error;
    }
    first_species.push_back(found[time][3 * (std::ranges::find(all.kinds, kinds / 2) - all.kinds.begin())]);
  }
  CHECK(worst < tolerances);
  return first_species;
}

void check_integrator(States (*solve)(Reactor&)) {
  // The known value at t = 0.4.
  CHECK(check_against_dense_solver(solve, 1)[0] == doctest::Approx(0.985172).epsilon(1e-5));
}

TEST_CASE("CVODE on Robertson's kinetics agrees with its dense solver") { check_integrator(by_cvode); }
TEST_CASE("IDA on Robertson's kinetics agrees with its dense solver") { check_integrator(by_ida); }
TEST_CASE("ARKODE on Robertson's kinetics agrees with its dense solver") {
  check_integrator(by_arkode<false>);
}
TEST_CASE("ARKODE takes a mass matrix of Shoal's too") { check_integrator(by_arkode<true>); }

TEST_CASE("KINSOL on an implicit step of Robertson's kinetics agrees with its dense solver") {
  CHECK(check_against_dense_solver(by_kinsol, 1e-3)[0] < 0.98);
}

}  // namespace
}  // namespace shoal::test
