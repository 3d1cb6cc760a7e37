// LU of a BlockMatrix as a SUNLinearSolver.
#include <shoal/sundials.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include "block_matrix.hpp"
#include "errors.hpp"

namespace shoal::sun {
namespace {

class Solver {
 public:
  explicit Solver(const Space& space)
      : space_(space),
        factor_(space.engine.plan(Getrf{.type = real_type, .n = space.n})),
        solve_(space.engine.plan(Getrs{.type = real_type, .n = space.n})),
        pivots_(space.engine, space.rows()),
        info_(space.engine, space.blocks),
        failures_(space.engine, std::vector<std::int32_t>{0}) {}

  static Solver& of(SUNLinearSolver solver) { return *static_cast<Solver*>(solver->content); }

  [[nodiscard]] bool has_factors() const { return has_factors_; }
  [[nodiscard]] std::int64_t stored_integers() const {
    return std::ssize(pivots_) + std::ssize(info_) + std::ssize(failures_);
  }

  void factor(SUNMatrix a) {
    has_factors_ = false;
    factor_.run({.batch = space_.blocks,
                 .a = entries_of(a),
                 .pivots = pivots_.data(),
                 .info = info_.data(),
                 .failures = failures_.data()},
                space_.stream);
    std::int32_t failed = 0;
    failures_.download({&failed, 1}, space_.stream);
    has_factors_ = failed == 0;
    if (has_factors_) return;
    failures_.upload(std::vector<std::int32_t>{0}, space_.stream);
    const std::vector<std::int32_t> info = info_.to_vector(space_.stream);
    const auto first = std::ranges::find_if(info, [](std::int32_t column) { return column != 0; });
    const std::int64_t block = first - info.begin();
    last_flag = static_cast<sunindextype>(block * space_.n + info.at(block));
  }

  void solve(SUNMatrix a, N_Vector x, N_Vector b) {
    const Real* factors = entries_of(a);
    space_.check("x", x);
    space_.check("b", b);
    if (!has_factors_) refuse("A has no factors: SUNLinSolSetup must succeed first");
    staging_.run(space_, b, x, [&](const Real* from, Real* to) {
      solve_.run({.batch = space_.blocks, .a = factors, .pivots = pivots_.data(), .b = from, .x = to},
                 space_.stream);
    });
  }

  sunindextype last_flag = SUN_SUCCESS;

 private:
  Real* entries_of(SUNMatrix a) const {
    BlockMatrix& matrix = BlockMatrix::of("A", a);
    space_.check("A", matrix.space());
    return matrix.entries().data();
  }

  Space space_;
  Plan factor_;
  Plan solve_;
  Buffer<std::int32_t> pivots_;
  Buffer<std::int32_t> info_;
  Buffer<std::int32_t> failures_;  // zero between calls
  Staging staging_;
  bool has_factors_ = false;
};

template <class Body>
SUNErrCode with_solver(const char* function, SUNLinearSolver solver, const Body& body) {
  Solver& own = Solver::of(solver);
  own.last_flag = SUN_SUCCESS;
  const SUNErrCode code = guarded(function, solver->sunctx, [&] { body(own); });
  if (code != SUN_SUCCESS) own.last_flag = code;
  return code;
}

SUNLinearSolver new_solver(const Space& space, SUNContext context) {
  auto content = std::make_unique<Solver>(space);
  SUNLinearSolver solver = SUNLinSolNewEmpty(context);
  if (solver == nullptr) throw std::bad_alloc();
  solver->content = content.release();
  auto& ops = *solver->ops;
  ops.gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  ops.getid = [](SUNLinearSolver) { return SUNLINEARSOLVER_CUSTOM; };
  ops.lastflag = [](SUNLinearSolver s) { return Solver::of(s).last_flag; };
  ops.setup = [](SUNLinearSolver s, SUNMatrix a) {
    const SUNErrCode code = with_solver("SUNLinSolSetup", s, [&](Solver& own) { own.factor(a); });
    return code != SUN_SUCCESS || Solver::of(s).has_factors() ? code : SUNLS_LUFACT_FAIL;
  };
  ops.solve = [](SUNLinearSolver s, SUNMatrix a, N_Vector x, N_Vector b, Real /*tolerance*/) {
    return with_solver("SUNLinSolSolve", s, [&](Solver& own) { own.solve(a, x, b); });
  };
  ops.space = [](SUNLinearSolver s, long* reals, long* integers) {
    return guarded("SUNLinSolSpace", s->sunctx, [&] {
      require("lenrwLS", reals);
      require("leniwLS", integers);
      *reals = 0;
      *integers = Solver::of(s).stored_integers();
    });
  };
  ops.free = [](SUNLinearSolver s) -> SUNErrCode {
    delete &Solver::of(s);
    SUNLinSolFreeEmpty(s);
    return SUN_SUCCESS;
  };
  return solver;
}

}  // namespace
}  // namespace shoal::sun

SUNLinearSolver SUNLinSol_Shoal(N_Vector y, SUNMatrix A, SUNContext sunctx) {
  SUNLinearSolver solver = nullptr;
  shoal::sun::guarded(__func__, sunctx, [&] {
    shoal::sun::require("sunctx", sunctx);
    const shoal::sun::Space& space = shoal::sun::BlockMatrix::of("A", A).space();
    space.check("y", y);
    solver = shoal::sun::new_solver(space, sunctx);
  });
  return solver;
}
