// gelss: for each column b of B, the shortest x that minimises |A x - b|, and that minimum. Singular values
// at or below the cutoff count as zero. A system that is not finite gets NaN and a rank of 0, and so does one
// that does not converge, which sets info.
#pragma once

#include "base/report.cuh"
#include "operands/layout.cuh"
#include "svd/results.cuh"

namespace shoal::device {

// One system's right-hand sides and results, where they lie.
template <class K>
class Sides {
  using T = typename K::Element;
  using Real = RealOf<T>;

 public:
  static constexpr int equations = factor_rows<K, Factor::u>;
  static constexpr int unknowns = factor_rows<K, Factor::v>;

  SHOAL_DEVICE Sides(const Arguments& arguments, Index system) : arguments_(arguments), system_(system) {}

  SHOAL_DEVICE int count() const { return K::nrhs > 0 ? K::nrhs : arguments_.nrhs; }

  SHOAL_DEVICE T b(int i, Index column) const {
    const Global<T, typename K::B, equations> in(arguments_.operands[K::At::b], count());
    return in.system(system_)[in.offset(i, column)];
  }

  SHOAL_DEVICE T& x(int i, Index column) const {
    const Global<T, typename K::X, unknowns> out(arguments_.operands[K::At::x], count());
    return out.system(system_)[out.offset(i, column)];
  }

  // From its square, at the level of b.
  SHOAL_DEVICE void send_residual(Index column, Real square, const Level<Real>& level, bool failed) const {
    const Operand& out = arguments_.operands[K::At::residuals];
    if (out.data == nullptr) return;
    static_cast<Real*>(out.data)[system_ * out.stride + column] =
        failed ? not_a_number<Real>() : level.restore(square_root(square));
  }

  SHOAL_DEVICE void send_rank(int rank) const {
    const Operand& out = arguments_.operands[K::At::rank];
    if (out.data != nullptr) report_number(out, system_, rank);
  }

  // Whether no singular value can be near the cutoff, given the sums of the squares of the values and of
  // their reciprocals, or bounds on those.
  SHOAL_DEVICE bool has_full_rank(Real squares, Real inverse_squares) const {
    const Real least =
        larger(power_of_two<Real>(2 - Format<Real>::digits), cutoff_of<K>(arguments_, system_));
    // A cutoff of NaN fails this too.
    return squares > 0 && 4 * least * least * squares * inverse_squares < 1;
  }

 private:
  const Arguments& arguments_;
  Index system_;
};

}  // namespace shoal::device
