#include "pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>

#include "chunk_operand.hpp"
#include "interruption.hpp"
#include "progress.hpp"
#include "residual.hpp"

namespace shoal::command {
namespace {

template <class T>
class Pipeline {
 public:
  Pipeline(const Job& job, const Files& files, const Group& group)
      : job_(job), files_(files), group_(group), n_(job.chunk.n), width_(job.chunk.nrhs) {}

  Tally run(const Plan& plan) {
    Progress progress{"solving"};
    for (first_ = 0; first_ < job_.batch; first_ += systems_) {
      systems_ = std::min(job_.chunk_systems, job_.batch - first_);
      ratios_.assign(systems_, 0);
      read_a();
      for (std::int64_t column = 0; column < job_.nrhs; column += width_) {
        DeferredInterruption::check();
        progress.show(fraction_done(column));
        // The last part overlaps the one before it, so that one kernel serves them all.
        const ArraySlice slice = job_.b_slice(first_, systems_, std::min(column, job_.nrhs - width_));
        read_b(slice);
        solve(plan, b_, x_);
        if (job_.chunk.equilibrate) refine(plan);
        judge();
        write_x(slice);
      }
      finish_systems();
    }
    return tally_;
  }

 private:
  [[nodiscard]] std::int64_t matrices(std::int64_t systems) const {
    return job_.chunk.a.kind() == Layout::Kind::shared ? 1 : systems;
  }

  [[nodiscard]] double fraction_done(std::int64_t column) const {
    const double part = static_cast<double>(column) / static_cast<double>(job_.nrhs);
    return (static_cast<double>(first_) + static_cast<double>(systems_) * part) /
           static_cast<double>(job_.batch);
  }

  /// Puts the slice into the operand, from its system `system` on.
  void read_into(ChunkOperand<T>& operand, std::int64_t system, Array& array, const Index& extents,
                 const ArraySlice& slice) {
    read_slice(array, extents, slice, scratch_,
               [&](std::int64_t k, std::int64_t i, std::int64_t j, Value value) {
                 operand(system + k, i, j) = narrow<T>(value);
               });
  }

  void read_a() {
    a_.reset(job_.chunk.a, systems_, n_, n_);
    if (job_.blocks) {
      for (std::int64_t k = 0; k < systems_; ++k) {
        const std::int64_t corner = (first_ + k) * n_;
        const std::int64_t order = job_.order_of(first_ + k);
        read_into(a_, k, *files_.a, job_.a_extents, {{0, corner, corner}, {1, order, order}});
        // The block is equilibrated to entries near 1, so ones suit it whatever its scale.
        for (std::int64_t i = order; i < n_; ++i) a_(k, i, i) = 1;
      }
    } else {
      const std::int64_t first = job_.a_extents[0] == 1 ? 0 : first_;
      read_into(a_, 0, *files_.a, job_.a_extents, {{first, 0, 0}, {matrices(systems_), n_, n_}});
    }
  }

  void read_b(const ArraySlice& slice) {
    b_.reset(job_.chunk.b, systems_, n_, width_);
    if (files_.b != nullptr) {
      // With blocks the operand is row-major, so the rows past one system are the next system's.
      read_into(b_, 0, *files_.b, job_.b_extents, slice);
      return;
    }
    for (std::int64_t k = 0; k < systems_; ++k) {
      for (std::int64_t i = 0; i < job_.order_of(first_ + k); ++i) {
        Wide<T> sum = 0;
        for (std::int64_t j = 0; j < n_; ++j) sum += Wide<T>(a_(k, i, j));
        b_(k, i, 0) = static_cast<T>(sum);
      }
    }
  }

  void solve(const Plan& plan, ChunkOperand<T>& b, ChunkOperand<T>& x) {
    x.reset(job_.chunk.x.value_or(job_.chunk.b), systems_, n_, width_);
    info_.resize(systems_);
    rconds_.resize(systems_);
    group_.run(plan, {.batch = systems_,
                      .a = a_.values().data(),
                      .b = b.values().data(),
                      .x = x.values().data(),
                      .info = info_.data(),
                      .rcond = job_.chunk.rcond ? rconds_.data() : nullptr});
  }

  // Scaling the rows changes the pivots, which can cost X digits that the unscaled matrix would have kept.
  // As in LAPACK's gesvx, solving for the residual wins them back.
  void refine(const Plan& plan) {
    residual_.reset(job_.chunk.b, systems_, n_, width_);
    for (std::int64_t k = 0; k < systems_; ++k) {
      for (std::int64_t i = 0; i < n_; ++i) {
        for (std::int64_t j = 0; j < width_; ++j)
          residual_(k, i, j) = static_cast<T>(residual_at(a_, b_, x_, k, n_, i, j));
      }
    }
    solve(plan, residual_, correction_);
    const std::span<T> x = x_.values();
    std::ranges::transform(x, correction_.values(), x.begin(), [](T value, T correction) {
      const T sum = value + correction;
      return std::isfinite(std::real(sum)) && std::isfinite(std::imag(sum)) ? sum : value;
    });
  }

  void judge() {
    for (std::int64_t k = 0; k < systems_; ++k) {
      if (info_[k] != 0) continue;
      const double ratio = residual_ratio(a_, b_, x_, k, job_.order_of(first_ + k), width_);
      if (std::isnan(ratio) || ratio > ratios_[k]) ratios_[k] = ratio;
    }
  }

  void keep_b_of_singular_systems() {
    for (std::int64_t k = 0; k < systems_; ++k) {
      if (info_[k] == 0) continue;
      for (std::int64_t i = 0; i < n_; ++i) {
        for (std::int64_t j = 0; j < width_; ++j) x_(k, i, j) = b_(k, i, j);
      }
    }
  }

  void write_x(const ArraySlice& slice) {
    if (files_.x == nullptr) return;
    if (files_.x_replaces_b) keep_b_of_singular_systems();
    for_each_run(job_.b_extents, slice, [&](std::int64_t to, std::int64_t from, std::int64_t length) {
      files_.x->write<T>(to, x_.values().subspan(from, length));
    });
  }

  void judge_condition(std::int64_t k) {
    const double rcond = rconds_[k];
    if (std::isnan(rcond) || (rcond == 0 && std::isinf(matrix_norm(a_, k, n_)))) return;
    record_condition(tally_, rcond, unit_roundoff<T>, first_ + k);
  }

  void finish_systems() {
    if (files_.info != nullptr) files_.info->write<std::int32_t>(first_, info_);
    for (std::int64_t k = 0; k < systems_; ++k) {
      const std::int64_t system = first_ + k;
      if (job_.chunk.rcond) judge_condition(k);
      if (info_[k] != 0) {
        record(tally_.singular, system);
      } else if (std::isnan(ratios_[k])) {
        record(tally_.not_finite, system);
      } else {
        record(tally_.residual, ratios_[k], system);
        if (files_.b == nullptr)
          record(tally_.error, distance_from_ones(x_, k, job_.order_of(system)), system);
      }
    }
  }

  const Job& job_;
  Files files_;
  const Group& group_;
  std::int64_t n_;
  std::int64_t width_;
  std::int64_t first_ = 0;    // system of the current chunk
  std::int64_t systems_ = 0;  // in the current chunk
  ChunkOperand<T> a_;
  ChunkOperand<T> b_;
  ChunkOperand<T> x_;
  ChunkOperand<T> residual_;
  ChunkOperand<T> correction_;
  std::vector<std::int32_t> info_;
  std::vector<RealOf<T>> rconds_;
  std::vector<double> ratios_;
  std::vector<Value> scratch_;
  Tally tally_;
};

}  // namespace

void record(Failures& failures, std::int64_t system) {
  constexpr std::int64_t named = 10;
  if (failures.count++ < named) failures.first.push_back(system);
}

void record(std::optional<Worst>& worst, double value, std::int64_t system) {
  if (!worst || value > worst->value) worst = Worst{.value = value, .system = system};
}

void record_condition(Tally& tally, double rcond, double eps, std::int64_t system) {
  if (rcond < eps) record(tally.ill_conditioned, system);
  if (!tally.rcond || rcond < tally.rcond->value) tally.rcond = Worst{.value = rcond, .system = system};
}

Tally run_job(const Job& job, const Files& files, const Group& group, const Plan& plan) {
  if (job.batch == 0 || job.chunk.n == 0 || job.nrhs == 0) return {};
  switch (job.chunk.type) {
    case Type::f32: return Pipeline<float>(job, files, group).run(plan);
    case Type::f64: return Pipeline<double>(job, files, group).run(plan);
    case Type::c64: return Pipeline<std::complex<float>>(job, files, group).run(plan);
    case Type::c128: break;
  }
  return Pipeline<std::complex<double>>(job, files, group).run(plan);
}

}  // namespace shoal::command
