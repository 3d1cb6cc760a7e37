#include "checks.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "agreement.hpp"
#include "refuse.hpp"
#include "transfer.hpp"

namespace shoal::large {
namespace {

/// In units of eps, as in the batched kernels.
constexpr double pivot_margin = 8;

/// Within a factor of 1.5 of the modulus, and far quicker.
double size_of(Value value) { return std::max(std::abs(value.real()), std::abs(value.imag())); }

bool is_finite(Value value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

/// The first column of an upper triangle whose pivot is zero, or that `negligible(k, |pivot|)` fails. That
/// test fetches a row or a column, so only a few pivots get it: those that are small beside the entry above
/// them or an earlier pivot, and of those the ones with the sharpest fall.
Index first_negligible(const Part& factors, const std::function<bool(Index, double)>& negligible) {
  constexpr std::size_t most_tested = 32;
  const Index n = factors.order();
  const std::vector<Value> pivots = diagonal_of(factors);
  const std::vector<Value> above = read_line(factors, {.column = 1, .count = n - 1});
  const auto ends = [](Value pivot) { return pivot == 0.0 || !is_finite(pivot); };
  const Index end = std::find_if(pivots.begin(), pivots.end(), ends) - pivots.begin();
  const double eps = unit_roundoff(factors.type());
  const double small = std::max(std::sqrt(eps), pivot_margin * eps * static_cast<double>(n));

  std::multimap<double, Index> by_fall;
  double largest = 0;
  for (Index k = 1; k < end; ++k) {
    const double before = std::max(size_of(pivots[k - 1]), size_of(above[k - 1]));
    if (!std::isfinite(before)) break;
    largest = std::max(largest, before);
    if (size_of(pivots[k]) < small * largest) by_fall.emplace(size_of(pivots[k]) / before, k);
  }
  std::vector<Index> suspects;
  for (const auto& [fall, k] : by_fall) {
    if (suspects.size() < most_tested) suspects.push_back(k);
  }
  std::sort(suspects.begin(), suspects.end());
  for (const Index k : suspects) {
    if (negligible(k, std::abs(pivots[k]))) return k + 1;
  }
  return end < n && pivots[end] == 0.0 ? end + 1 : 0;
}

std::vector<Value> above_pivot(const Part& factors, Index k) {
  return read_line(factors, {.column = k, .count = k, .across = false});
}

}  // namespace

void check_square(std::string_view operation, const Part& a) {
  if (a.m() != a.n()) refuse("{} needs a square matrix, but A is {}", operation, a.text());
}

void check_sides(const Part& a, const Part& b) {
  if (&a.site() != &b.site()) refuse("A and B are on different grids, but must be on one");
  if (a.type() != b.type() || a.m() != b.m())
    refuse("B is {}, but needs the type and the rows of A, which is {}", b.text(), a.text());
}

double largest_part(const Part& a, bool lower_only) {
  double largest = 0;
  pass_over(a, {.reads = true}, [&](const Piece& piece) {
    piece.for_each([&](Index i, Index j, const Value& value) {
      if (lower_only && i < j) return;
      largest = is_finite(value) ? std::max(largest, size_of(value)) : HUGE_VAL;
    });
  });
  long double of_all = largest;
  a.ranks().reduce({&of_all, 1}, Ranks::Reduction::largest);
  return static_cast<double>(of_all);
}

double largest_finite_part(std::string_view operation, const Part& a, bool lower_only) {
  const double largest = largest_part(a, lower_only);
  if (std::isinf(largest))
    refuse("{} needs finite entries, but {} has a NaN or an infinity", operation, a.text());
  return largest;
}

int bring_into_range(const Part& a, double largest) {
  if (largest == 0) return 0;
  const int safe = real_type(a.type()) == Type::f32 ? 20 : 200;
  const int exponent = std::ilogb(largest) - std::clamp(std::ilogb(largest), -safe, safe);
  scale(a, -exponent);
  return exponent;
}

void scale(const Part& a, int exponent, bool upper_only) {
  if (exponent == 0) return;
  pass_over(a, {.reads = true, .writes = true}, [&](const Piece& piece) {
    piece.for_each([&](Index i, Index j, Value& value) {
      if (!upper_only || i <= j)
        value = {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
    });
  });
}

Index singular_column(const Part& lu) {
  return first_negligible(lu, [&](Index k, double pivot) {
    const std::vector<Value> l = read_line(lu, {.row = k, .count = k, .down = false});
    const std::vector<Value> u = above_pivot(lu, k);
    long double sum = 0;
    for (Index j = 0; j < k; ++j) sum += static_cast<long double>(std::abs(l[j])) * std::abs(u[j]);
    return std::isfinite(sum) && pivot < pivot_margin * unit_roundoff(lu.type()) * sum;
  });
}

Index indefinite_column(const Part& factor, const std::vector<Value>& diagonal_of_a, Index info) {
  const Index reported = first_fault(factor.ranks(), info);
  const std::vector<Value> roots = diagonal_of(factor);
  const double margin = pivot_margin * unit_roundoff(factor.type());
  for (Index k = 0; k < (reported > 0 ? reported - 1 : factor.order()); ++k) {
    const double root = roots[k].real();
    // Some libraries report a NaN, and others go on with it.
    if (!(root * root >= margin * diagonal_of_a[k].real())) return k + 1;
  }
  return reported;
}

Index dependent_column(const Part& qr) {
  const double margin = std::sqrt(60 + 4 * static_cast<double>(qr.m())) * unit_roundoff(qr.type());
  return first_negligible(qr, [&](Index k, double pivot) {
    long double squares = 0;
    for (const Value& value : above_pivot(qr, k)) squares += std::norm(std::complex<long double>(value));
    return pivot <= margin * std::sqrt(squares);
  });
}

}  // namespace shoal::large
