#include <cmath>
#include <numeric>

#include "agreement.hpp"
#include "checks.hpp"
#include "refuse.hpp"
#include "routines.hpp"
#include "transfer.hpp"

namespace shoal::large {
namespace {

/// The host's libraries have pivots of 32 bits, and NVIDIA's of 64.
bool has_short_pivots(const Part& a) { return a.site().store().device().is_host(); }

// The distributed libraries write up to a block past their own rows, and cuSOLVERMp's manual and samples
// differ on which of the pivots a rank holds.
Memory allocate_pivots(const Part& a) {
  const Index count = a.m() + (a.site().distributed() ? a.rows().block : 0);
  return a.site().allocate(count * Index{sizeof(Index)}, "the list of pivots");
}

void check_pivots_known(const Part& a) {
  if (a.site().library() == Library::cusolver_mp && a.ranks().size() > 1)
    refuse("on several ranks, cuSOLVERMp's pivots can be neither read nor given");
}

template <class Pivot>
void upload_pivots(const Part& a, std::span<const Index> all, void* to) {
  std::vector<Pivot> own;
  for (Index k = 0; k < a.m(); ++k) {
    if (a.rows().owns(k)) own.push_back(static_cast<Pivot>(all[k]));
  }
  a.site().store().copy(Way::to_device,
                        {.from = own.data(), .to = to, .width = Index(own.size() * sizeof(Pivot))});
}

template <class Pivot>
void download_pivots(const Part& a, const void* from, std::vector<Value>& all) {
  std::vector<Pivot> own(a.rows().own_size());
  a.site().store().copy(Way::to_host,
                        {.from = from, .to = own.data(), .width = Index(own.size() * sizeof(Pivot))});
  for (Index k = 0; k < a.m(); ++k) {
    if (a.owns(k, 0)) all[k] = static_cast<double>(own[a.rows().local(k)]);
  }
}

void set_pivots(const Part& a, std::span<const Index> all, void* to) {
  (has_short_pivots(a) ? upload_pivots<std::int32_t> : upload_pivots<Index>)(a, all, to);
}

/// Frees the argument before it returns, which a temporary's lifetime would not.
Matrix turned(Matrix a) { return adjoint(Matrix(std::move(a))); }

}  // namespace

Lu::Lu(Matrix a, IfSingular if_singular) : factors_(std::move(a)) {
  const Part& lu = Part::of(factors_);
  check_square("LU", lu);
  pivots_ = allocate_pivots(lu);
  if (lu.empty()) return;
  // On a NaN, cuSOLVER gives finite factors that are wrong, and ScaLAPACK's ranks can disagree about the
  // pivot and then wait for different messages.
  finite_ = lu.site().routines().surely_finite(lu) || !std::isinf(largest_part(lu));
  if (!finite_) {
    fill_with_nan(lu);
    std::vector<Index> no_exchanges(lu.m());
    std::iota(no_exchanges.begin(), no_exchanges.end(), 1);
    together(lu.ranks(), [&] { set_pivots(lu, no_exchanges, pivots_.get()); });
    return;
  }
  lu.site().routines().getrf(lu, pivots_.get());
  info_ = singular_column(lu);
  if (info_ > 0 && if_singular == IfSingular::fail)
    throw Failure(fmt::format("the matrix is singular: pivot {} is zero to working precision", info_), info_);
}

Lu::Lu(Matrix factors, std::span<const Index> pivots) : factors_(std::move(factors)) {
  const Part& lu = Part::of(factors_);
  check_square("LU", lu);
  check_pivots_known(lu);
  pivots_ = allocate_pivots(lu);
  together(lu.ranks(), [&] {
    if (std::ssize(pivots) != lu.m()) refuse("there are {} pivots for {}", pivots.size(), lu.text());
    for (Index k = 0; k < lu.m(); ++k) {
      if (pivots[k] <= k || pivots[k] > lu.m())
        refuse("pivot {0} is {1}, but must be from {0} to {2}: rows count from 1", k + 1, pivots[k], lu.m());
    }
    set_pivots(lu, pivots, pivots_.get());
  });
  if (!lu.empty()) info_ = singular_column(lu);
}

Matrix Lu::solve(Matrix b, Op op) const {
  const Part& lu = Part::of(factors_);
  const Part& x = Part::of(b);
  check_sides(lu, x);
  if (op != Op::none && op != Op::transpose && op != Op::adjoint)
    refuse("{} is not an Op", static_cast<int>(op));
  if (!finite_) {
    fill_with_nan(x);
  } else if (!x.empty()) {
    lu.site().routines().getrs(op, lu, pivots_.get(), x);
  }
  return b;
}

std::vector<Index> Lu::pivots() const {
  const Part& lu = Part::of(factors_);
  check_pivots_known(lu);
  std::vector<Value> all(lu.m());
  together(lu.ranks(), [&] {
    (has_short_pivots(lu) ? download_pivots<std::int32_t> : download_pivots<Index>)(lu, pivots_.get(), all);
  });
  merge(lu.ranks(), all);
  std::vector<Index> pivots(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) pivots[k] = static_cast<Index>(all[k].real());
  return pivots;
}

Matrix solve(Matrix a, Matrix b) {
  check_sides(Part::of(a), Part::of(b));
  return Lu(std::move(a)).solve(std::move(b));
}

// Solving A X = I would not bound the left residual X A - I, as LAPACK's inverse does. So a library without
// getri solves A' X' = I.
Matrix inverse(Matrix a) {
  check_square("the inverse", Part::of(a));
  if (a.rows() == 0) return a;
  const bool solves_adjoints = Part::of(a).site().library() != Library::cusolver_mp;
  std::optional<Lu> lu(std::in_place, solves_adjoints ? std::move(a) : turned(std::move(a)));
  const Part& factors = Part::of(lu->factors_);
  if (!lu->finite_ || factors.site().routines().getri(factors, lu->pivots_.get()))
    return std::move(lu->factors_);
  Matrix x = lu->solve(Part::whole(identity(factors.site(), factors.type(), factors.m(), factors.m())),
                       solves_adjoints ? Op::adjoint : Op::none);
  lu.reset();
  return adjoint(x);
}

}  // namespace shoal::large
