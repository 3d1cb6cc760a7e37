// syev by a block, with the contract of eigen/team.cuh and the phases of spectral/in_groups.cuh.
#pragma once

#include "eigen/ql.cuh"
#include "spectral/in_groups.cuh"
#include "spectral/in_order.cuh"

namespace shoal::device {

template <class K>
class ToTridiagonal : Reduction<K> {
  using Base = Reduction<K>;
  using Base::grid_, Base::group_, Base::n, Base::own_, Base::scratch_;
  using typename Base::Entries;
  using typename Base::Matrix;
  using typename Base::Real;
  using typename Base::T;
  using typename Base::Threads;

 public:
  SHOAL_DEVICE ToTridiagonal(const Group<K>& group, const Threads& grid, int own) : Base(group, grid, own) {}

  SHOAL_DEVICE void run() {
    Matrix a(grid_, group_);
    this->template load<K::whole>(a);
    Threads::template in_stages<0, n>([&](int start, int k) { step(a, start, k); });
    Threads::barrier();
    if constexpr (K::vectors) this->template form_basis<n, 1, n - 1>(0);
  }

 private:
  // With y = A u, the matrix loses u y' and (y - (u' y) u) u'.
  SHOAL_DEVICE void step(Matrix& a, int start, int k) {
    Line<K>& line = scratch_.lines[k % 2];
    const auto reflection = this->clearing_column(a, line, start, k, k + 1);
    const Real beside = k < n - 1 ? this->template keep<n>(reflection, 0, k + 1) : 0;
    if (grid_.member == 0) {
      group_.d(own_)[k] = real_part(line.entries[k]);
      group_.e(own_)[k] = beside;
    }
    if (k >= n - 2) return;

    const Entries u = this->by_rows(reflection, start);
    T* const y = scratch_.sums[0];
    a.with_products(u, start, start, [&](int c, const Entries& /*column*/, T product) {
      if (grid_.p == 0) y[a.column(c)] = conjugate(product);
    });
    Threads::barrier();
    Entries w{};
    Column<Real, 1> dot{};
    a.each_row(start, [&](int r) {
      w[r] = y[a.row(r)];
      dot[0] = plus_real_product(dot[0], u[r], w[r]);
    });
    Threads::sum_down(dot, 0);
    a.each_row(start, [&](int r) { w[r] = plus_multiple(w[r], u[r], -dot[0]) * reflection.factor; });
    a.each_column(start, [&](int c) {
      const Entries x = a.entries(start, c);
      const T of_y = conjugate(y[a.column(c)]);
      const T of_u = conjugate(reflection.unscaled(a.column(c), c * K::across));
      a.each_row(start, [&](int r) { a(r, c) = minus_product(minus_product(x[r], u[r], of_y), w[r], of_u); });
    });
  }
};

template <class K>
using VectorsOutput = BasisOutput<K, typename K::V, K::At::v, 0, K::n>;

template <class K>
struct GroupedEigen {
  using Real = RealOf<typename K::Element>;

  struct Sweep : QlSweep<Real> {
    SHOAL_DEVICE Sweep(const Real* d, const Real* e, int first)
        : QlSweep<Real>(d[first], d[first + 1], e[first], d[K::n - 1]) {}

    SHOAL_DEVICE void step(Real d, Real e, Real& next_d, Real& next_e, Rotation<Real>* turns) {
      turns[0] = QlSweep<Real>::step(d, e, next_d, next_e);
    }
  };

  static SHOAL_DEVICE void reduce(const Group<K>& group, const Grid<K>& grid, int own) {
    ToTridiagonal<K>(group, grid, own).run();
  }

  static SHOAL_DEVICE void settle(const Group<K>& group) {
    const auto same = [](Real value) { return value; };
    send_in_order<typename K::W>(group, group.arguments.operands[K::At::w], same, same);
  }

  static SHOAL_DEVICE bool sends(int /*side*/) { return VectorsOutput<K>::takes_crews; }
  static SHOAL_DEVICE void send(const Group<K>& group, Crew<K>& crew, int own, int /*side*/) {
    VectorsOutput<K>(group).take(crew, own);
  }

  static SHOAL_DEVICE void finish([[maybe_unused]] const Group<K>& group) {
    if constexpr (K::vectors) VectorsOutput<K>(group).copy_unless_taken();
  }
};

template <class K>
SHOAL_DEVICE void syev_block(const Arguments& arguments) {
  in_groups<K, GroupedEigen<K>>(arguments);
}

}  // namespace shoal::device
