#include <cmath>

#include "agreement.hpp"
#include "checks.hpp"
#include "refuse.hpp"
#include "routines.hpp"
#include "transfer.hpp"

namespace shoal::large {

Qr::Qr(Matrix a) : factors_(std::move(a)) {
  const Part& qr = Part::of(factors_);
  // The distributed libraries want room for each of a rank's columns, which in a full Q are more than A's.
  const Index room = qr.site().distributed() ? std::max(qr.m(), qr.n()) : qr.order();
  tau_ = qr.site().allocate(qr.site().column_axis(room).own_size() * bytes_of(qr.type()), "tau");
  if (qr.empty()) return;
  const double largest = largest_part(qr);
  finite_ = !std::isinf(largest);
  if (!finite_) {
    fill_with_nan(qr);
    return;
  }
  const int exponent = bring_into_range(qr, largest);
  qr.site().routines().geqrf(qr, tau_.get());
  scale(qr, exponent, true);
}

Matrix Qr::q(bool full) const {
  const Part& qr = Part::of(factors_);
  const Index columns = full ? qr.m() : qr.order();
  if (qr.empty()) return Part::whole(identity(qr.site(), qr.type(), qr.m(), columns));
  Part result = resized(qr, qr.m(), columns);
  if (finite_) {
    qr.site().routines().orgqr(result, qr.order(), tau_.get());
  } else {
    fill_with_nan(result);
  }
  return Part::whole(std::move(result));
}

Matrix Qr::r(bool full) const {
  const Part& qr = Part::of(factors_);
  Part result = resized(qr, full ? qr.m() : qr.order(), qr.n());
  keep_triangle(result, Triangle::upper);
  return Part::whole(std::move(result));
}

std::vector<Value> Qr::tau() const {
  const Part& qr = Part::of(factors_);
  std::vector<Value> all(qr.order(), finite_ ? 0 : NAN);
  if (!finite_) return all;
  together(qr.ranks(), [&] {
    std::vector<Value> own(qr.site().column_axis(qr.order()).own_size());
    std::vector<std::byte> elements(own.size() * bytes_of(qr.type()));
    qr.site().store().copy(Way::to_host,
                           {.from = tau_.get(), .to = elements.data(), .width = std::ssize(elements)});
    widen(qr.type(), elements.data(), own);
    for (Index k = 0; k < qr.order(); ++k) {
      if (qr.owns(k, k)) all[k] = own[qr.columns().local(k)];
    }
  });
  merge(qr.ranks(), all);
  return all;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): both are overwritten through their handles
Matrix least_squares(Matrix a, Matrix b) {
  const Part& qr = Part::of(a);
  const Part& sides = Part::of(b);
  check_sides(qr, sides);
  if (qr.m() < qr.n())
    refuse("least squares needs no fewer rows than columns, but A is {}: use svd", qr.text());
  if (qr.empty() || sides.empty()) return Part::whole(Part(qr.site(), qr.type(), qr.n(), sides.n()));

  largest_finite_part("least squares", sides);
  const int exponent = bring_into_range(qr, largest_finite_part("least squares", qr));
  qr.site().routines().gels(qr, sides);
  if (const Index info = dependent_column(qr); info > 0) {
    throw Failure(fmt::format("the matrix does not have full rank: column {} depends on those before it to "
                              "working precision",
                              info),
                  info);
  }
  Part x = resized(sides, qr.n(), sides.n());
  scale(x, -exponent);
  return Part::whole(std::move(x));
}

}  // namespace shoal::large
