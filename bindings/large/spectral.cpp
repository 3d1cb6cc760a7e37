// Eigenvalues and singular values.
#include <cmath>

#include <fmt/format.h>

#include "agreement.hpp"
#include "checks.hpp"
#include "routines.hpp"
#include "transfer.hpp"

namespace shoal::large {
namespace {

/// Scales the matrix, has `compute` write its values, and gives them to every rank.
std::vector<double> spectrum(const Part& a, double largest, const std::function<Index(void*)>& compute) {
  const int exponent = bring_into_range(a, largest);
  const Type type = real_type(a.type());
  const Memory memory = a.site().allocate(a.order() * bytes_of(type), "the list of values");
  if (const Index info = first_fault(a.ranks(), compute(memory.get())); info > 0)
    throw Failure(fmt::format("{} did not converge, with info {}", name(a.site().library()), info), info);

  std::vector<std::byte> elements(a.order() * bytes_of(type));
  together(a.ranks(), [&] {
    a.site().store().copy(Way::to_host,
                          {.from = memory.get(), .to = elements.data(), .width = std::ssize(elements)});
  });
  // ScaLAPACK gives the values of a matrix of one block only to that block's rank.
  a.ranks().broadcast(elements, 0);
  std::vector<Value> wide(a.order());
  widen(type, elements.data(), wide);
  std::vector<double> values(wide.size());
  for (std::size_t k = 0; k < wide.size(); ++k) values[k] = std::ldexp(wide[k].real(), exponent);
  return values;
}

std::vector<double> decompose_hermitian(Part& a, bool vectors) {
  check_square("an eigenvalue problem", a);
  if (a.empty()) return {};
  make_diagonal_real(a);
  return spectrum(a, largest_finite_part("an eigenvalue problem", a, true),
                  [&](void* values) { return a.site().routines().syevd(a, values, vectors); });
}

/// Replaces a wide matrix by its adjoint, as cuSOLVER takes no other. Returns whether it did.
bool make_tall(Part& a) {
  if (a.m() >= a.n()) return false;
  a = adjoint_of(a);
  return true;
}

/// `u` and `vh` start as the identity's columns, which suit a matrix of zeros. A polar iteration has no start
/// there.
std::vector<double> decompose_tall(const Part& a, double largest, const Part* u, const Part* vh) {
  if (largest == 0) return std::vector<double>(a.order());
  return spectrum(a, largest, [&](void* values) { return a.site().routines().gesvd(a, values, u, vh); });
}

}  // namespace

Eigen eigen(Matrix a) {
  std::vector<double> values = decompose_hermitian(Part::of(a), true);
  return {std::move(values), std::move(a)};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is overwritten through its handle
std::vector<double> eigenvalues(Matrix a) { return decompose_hermitian(Part::of(a), false); }

Svd svd(Matrix a) {
  std::optional<Matrix> given = std::move(a);
  Part& tall = Part::of(*given);
  const double largest = largest_finite_part("the SVD", tall);
  const bool wide = make_tall(tall);
  Part u = identity(tall.site(), tall.type(), tall.m(), tall.n());
  Part vh = identity(tall.site(), tall.type(), tall.n(), tall.n());
  std::vector<double> values = decompose_tall(tall, largest, &u, &vh);
  given.reset();
  if (wide) {
    std::swap(u, vh);
    u = adjoint_of(u);
    vh = adjoint_of(vh);
  }
  return {Part::whole(std::move(u)), std::move(values), Part::whole(std::move(vh))};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is overwritten through its handle
std::vector<double> singular_values(Matrix a) {
  Part& tall = Part::of(a);
  const double largest = largest_finite_part("the SVD", tall);
  make_tall(tall);
  return decompose_tall(tall, largest, nullptr, nullptr);
}

}  // namespace shoal::large
