#include "problem/options.hpp"

#include "base/arguments.cuh"
#include "problem/operands.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::generator {
namespace {

void check_assembly(const Problem& problem) {
  if (!problem.assembles()) {
    if (problem.data_bytes != 0 || problem.rhs || problem.consume)
      refuse("data_bytes, rhs and consume describe an assembly, but its source is empty");
    return;
  }
  if (problem.data_bytes < 1 || problem.data_bytes > device::max_data_bytes) {
    refuse("data_bytes is {}, but must be the size of the assembly's struct Data, from 1 to {}",
           problem.data_bytes, device::max_data_bytes);
  }
  if (problem.shifted) refuse("an assembled matrix cannot be shifted too: let the assembly add the shift");
  if (problem.mixed) refuse("a batch of mixed orders cannot be assembled: make a plan for each order");
  if ((problem.rhs || problem.consume) && !problem.solves())
    refuse("{} has no right-hand sides, so its assembly cannot have rhs or consume", name(problem.operation));
  if (problem.a != Layout{} && !problem.writes_factors())
    refuse("a has a layout, but the matrix is assembled and no factors are kept");
  if (problem.a.kind() == Layout::Kind::shared)
    refuse("a is shared, but that is the layout of an assembled matrix's factors, which are written");
  if (problem.rhs && problem.b != Layout{})
    refuse("b has a layout, but the right-hand sides are assembled: give the layout to x");
  if (problem.consume && problem.x != problem.b) refuse("x has a layout, but the solution is consumed");
}

void check_mixed(const Problem& problem) {
  if (problem.family() != Family::lu && problem.family() != Family::cholesky)
    refuse("{} takes no batch of mixed orders: only the operations of LU and Cholesky do",
           name(problem.operation));
  if (problem.rcond) refuse("a batch of mixed orders has no rcond: make a plan for each order");
  if (problem.equilibrate)
    refuse("a batch of mixed orders cannot be equilibrated: make a plan for each order");
  for (const Shape& shape : operands_of(problem)) {
    const Layout::Kind kind = shape.layout.kind();
    if (kind == Layout::Kind::interleaved || kind == Layout::Kind::shared)
      refuse("{} is {}, which systems of mixed orders cannot be", shape.name, name(kind));
  }
  if ((problem.solves() || problem.inverts()) && problem.x != usual_x(problem))
    refuse("in a batch of mixed orders x has the offsets of {0}, so it needs the layout of {0}",
           problem.inverts() ? 'a' : 'b');
}

}  // namespace

void check_options(const Problem& problem) {
  if (problem.equilibrate && problem.keep_factors)
    refuse("equilibrate factors a scaled matrix, which getrs could not use: leave out keep_factors");
  check_assembly(problem);
  if (problem.mixed) check_mixed(problem);
}

}  // namespace shoal::generator
