#include "large_pipeline.hpp"

#include <cmath>
#include <limits>

#include "large_system.hpp"
#include "problem/problem.hpp"
#include "residual.hpp"

namespace shoal::command {
namespace {

class LargePipeline {
 public:
  LargePipeline(const Job& job, const Files& files, const large::Grid& grid)
      : job_(job),
        files_(files),
        grid_(grid),
        n_(job.chunk.n),
        single_(generator::real_type(job.chunk.type) == Type::f32),
        eps_(single_ ? unit_roundoff<float> : unit_roundoff<double>) {}

  Tally run(const std::function<void()>& open_outputs) {
    const std::int64_t width = std::max<std::int64_t>(default_chunk_elements / n_, 1);
    for (index_ = 0; index_ < job_.batch; ++index_) {
      if (index_ < job_.a_extents[0]) factor();
      if (index_ == 0) large::together(grid_.ranks(), open_outputs);
      ratio_ = 0;
      for (std::int64_t column = 0; column < job_.nrhs; column += width)
        solve({{index_, 0, column}, {1, n_, std::min(width, job_.nrhs - column)}});
      finish_system();
    }
    return tally_;
  }

 private:
  void factor() {
    system_.emplace(grid_, job_, *files_.a, index_);
    rcond_ = system_->finite() && system_->info() == 0 ? system_->rcond() : 0;
  }

  [[nodiscard]] Columns::value_type rounded(Columns::value_type value) const {
    if (single_) return std::complex<float>(value);
    return std::complex<double>(value);
  }

  Columns read_b(const ArraySlice& slice) {
    Columns b = system_->row_sums();
    if (files_.b == nullptr) {
      for (auto& value : b) value = rounded(value);
      return b;
    }
    large::together(grid_.ranks(), [&] {
      b.resize(slice.size());
      read_slice(*files_.b, job_.b_extents, slice, scratch_,
                 [&](std::int64_t, std::int64_t i, std::int64_t j, Value value) { b[j * n_ + i] = value; });
    });
    return b;
  }

  void solve(const ArraySlice& slice) {
    const Columns b = read_b(slice);
    if (!system_->finite() || system_->info() > 0) {
      ratio_ = NAN;
      return write(slice, files_.x_replaces_b && system_->info() > 0 ? b : Columns(b.size(), {NAN, NAN}));
    }
    Columns x = system_->solve(b);
    for (auto& value : x) value = rounded(value);
    const Columns correction = system_->solve(system_->residual(b, x));
    for (std::size_t k = 0; k < x.size(); ++k) {
      const auto sum = rounded(x[k] + correction[k]);
      if (std::isfinite(magnitude(sum))) x[k] = sum;
    }
    judge(x, system_->residual(b, x));
    write(slice, x);
  }

  void judge(const Columns& x, const Columns& residual) {
    for (std::size_t first = 0; first < x.size(); first += n_) {
      const long double size = norm_of(std::span(residual).subspan(first, n_));
      if (!std::isfinite(size)) ratio_ = NAN;
      if (std::isnan(ratio_) || size == 0) continue;
      const long double scale = system_->norm() * norm_of(std::span(x).subspan(first, n_)) * eps_;
      ratio_ = std::max(ratio_, saturated(size / scale));
    }
    error_ = 0;
    for (const auto& value : x) error_ = std::max(error_, saturated(magnitude(value - 1.0L)));
  }

  template <class Real>
  void write_parts(const ArraySlice& slice, const Columns& x) const {
    const std::int64_t count = generator::is_complex(job_.chunk.type) ? 2 : 1;
    std::vector<Real> parts;
    for (std::int64_t i = 0; i < n_; ++i) {
      for (std::int64_t j = 0; j < slice.count[2]; ++j) {
        parts.push_back(static_cast<Real>(x[j * n_ + i].real()));
        if (count == 2) parts.push_back(static_cast<Real>(x[j * n_ + i].imag()));
      }
    }
    for_each_run(job_.b_extents, slice, [&](std::int64_t to, std::int64_t from, std::int64_t length) {
      files_.x->write<Real>(to * count, std::span(parts).subspan(from * count, length * count));
    });
  }

  void write(const ArraySlice& slice, const Columns& x) const {
    large::together(grid_.ranks(), [&] {
      if (files_.x != nullptr) single_ ? write_parts<float>(slice, x) : write_parts<double>(slice, x);
    });
  }

  void finish_system() {
    const auto info = static_cast<std::int32_t>(system_->info());
    large::together(grid_.ranks(), [&] {
      if (files_.info != nullptr) files_.info->write<std::int32_t>(index_, {&info, 1});
    });
    if (system_->finite()) record_condition(tally_, rcond_, eps_, index_);
    if (info != 0) return record(tally_.singular, index_);
    if (std::isnan(ratio_)) return record(tally_.not_finite, index_);
    record(tally_.residual, ratio_, index_);
    if (files_.b == nullptr) record(tally_.error, error_, index_);
  }

  const Job& job_;
  const Files& files_;
  const large::Grid& grid_;
  std::int64_t n_;
  bool single_;
  double eps_;
  std::int64_t index_ = 0;  // of the current system
  std::optional<LargeSystem> system_;
  double rcond_ = 0;
  double ratio_ = 0;
  double error_ = 0;
  std::vector<Value> scratch_;
  Tally tally_;
};

}  // namespace

Tally run_large_job(const Job& job, const Files& files, const large::Grid& grid,
                    const std::function<void()>& open_outputs) {
  if (job.batch > 0 && job.chunk.n > 0 && job.nrhs > 0)
    return LargePipeline(job, files, grid).run(open_outputs);
  large::together(grid.ranks(), open_outputs);
  return {};
}

}  // namespace shoal::command
