#include "launch.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <optional>

#include "device.hpp"
#include "lapack.hpp"
#include "plan/roles.hpp"

namespace shoal::test {

namespace {

using Integers = std::vector<std::int32_t>;

// The counter starts above zero, to tell adding from storing.
constexpr std::int32_t earlier_failures = 1000;

// NaN shows that the other triangle was read, and a number that it was written.
Value beyond_the_triangle(Index k) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  return k % 2 == 0 ? Value(nan, nan) : poison;
}

/// The operands of one launch. Those that the operation does not take stay empty.
class Operands {
 public:
  Operands(const Problem& problem, const Batch& batch, const Placement& placement)
      : problem_(problem),
        count_(std::ssize(batch)),
        a_(problem.type, problem.a, {count_, problem.rows(), problem.n}, placement.a),
        writes_a_(problem.writes_factors() || (problem.inverts() && placement.in_place)),
        pivot_spacing_(placement.pivots) {
    if (problem.a.kind() == Layout::Kind::shared) pivot_spacing_.gap = 0;
    if (problem.has_pivots()) pivots_.assign(first_pivot(a_.matrices() - 1) + problem.n, integer_poison);
    set_matrices(batch);
    given_pivots_ = pivots_;
    for (const generator::Shape& shape : generator::operands_of(problem)) {
      if (shape.slot == generator::Slot::b) {
        b_.emplace(problem.type, shape.layout, Extents{count_, shape.rows, shape.columns}, placement.b);
        for (Index k = 0; k < b_->matrices(); ++k) b_->set(k, batch[k].b);
      } else if (shape.slot == generator::Slot::x) {
        if (!placement.in_place) x_ = poisoned(shape, placement.x);
      } else if (shape.slot != generator::Slot::a && shape.slot != generator::Slot::pivots) {
        extras_.emplace(shape.slot, poisoned(shape, placement.pivots));
      }
    }

    if (problem.has_info() && placement.info) info_.assign(count_, integer_poison);
    if (problem.has_info() && placement.failures) failures_ = {earlier_failures};
  }

  void run(const Plan& plan) {
    // One launch at a time on a GPU, so that a fault is charged to the kernel that caused it.
    static std::mutex gpu;
    const auto lock = on_gpu() ? std::unique_lock(gpu) : std::unique_lock<std::mutex>();

    Arguments arguments{.batch = count_};
    a_.upload(engine());
    arguments.a = problem_.writes_factors() ? a_.writable() : a_.readable();
    if (b_) {
      b_->upload(engine());
      arguments.b = b_->readable();
    }
    if (x_) x_->upload(engine());
    if (has_x()) arguments.x = x().writable();
    for (auto& [slot, storage] : extras_) {
      storage.upload(engine());
      arguments.*detail::member_of(slot) = storage.writable();
    }
    std::optional<Buffer<std::int32_t>> pivots;
    std::optional<Buffer<std::int32_t>> info;
    std::optional<Buffer<std::int32_t>> failures;
    if (!pivots_.empty()) {
      std::optional<Index> stride;
      if (pivot_spacing_.gap != 0) stride = problem_.n + pivot_spacing_.gap;
      arguments.pivots = {pivots.emplace(engine(), pivots_).data() + first_pivot(0), stride};
    }
    if (!info_.empty()) arguments.info = info.emplace(engine(), info_).data();
    if (!failures_.empty()) arguments.failures = failures.emplace(engine(), failures_).data();

    plan.run(arguments);

    a_.download();
    if (b_) b_->download();
    if (x_) x_->download();
    for (auto& [slot, storage] : extras_) storage.download();
    if (pivots) pivots->download(pivots_);
    if (info) info->download(info_);
    if (failures) failures->download(failures_);
  }

  /// Empty if the kernel wrote only where it may.
  [[nodiscard]] std::string trespass() const {
    if (!writes_a_ && !a_.unchanged()) return "a, an input, was written";
    if (!problem_.factors() && pivots_ != given_pivots_) return "pivots, an input, was written";
    if (b_ && x_ && !b_->unchanged()) return "b, an input, was written";
    if (writes_a_ && !a_.padding_unchanged()) return "the padding of a was written";
    if (writes_pivots() && !pivot_padding_unchanged()) return "the padding of pivots was written";
    if (has_x() && !x().padding_unchanged()) return "the padding of x was written";
    for (const auto& [slot, storage] : extras_) {
      if (!storage.padding_unchanged()) return "the padding of " + std::string(name(slot)) + " was written";
    }
    if (writes_a_ && by_cholesky() && !other_triangles_unchanged()) return "the other triangle was written";
    return {};
  }

  [[nodiscard]] std::optional<Index> counted_failures() const {
    return failures_.empty() ? std::nullopt : std::optional<Index>(failures_.front() - earlier_failures);
  }

  [[nodiscard]] std::vector<Answer> answers() const {
    std::vector<Answer> result(count_);
    for (Index k = 0; k < count_; ++k) {
      if (problem_.writes_factors()) {
        result[k].lu = by_cholesky() ? triangle_of(problem_.triangle, a_.get(k)) : a_.get(k);
      }
      if (writes_pivots()) {
        result[k].pivots.assign(pivots_.begin() + first_pivot(k),
                                pivots_.begin() + first_pivot(k) + problem_.n);
      }
      if (has_x()) result[k].x = x().get(k);
      for (const auto& [slot, storage] : extras_) result[k].extras[slot] = storage.get(k);
      if (!info_.empty()) result[k].info = info_[k];
    }
    return result;
  }

 private:
  [[nodiscard]] bool by_cholesky() const { return problem_.family() == generator::Family::cholesky; }
  [[nodiscard]] bool writes_pivots() const { return problem_.has_pivots() && problem_.factors(); }
  [[nodiscard]] bool has_x() const { return problem_.solves() || problem_.inverts(); }
  [[nodiscard]] const Storage& x() const { return x_ ? *x_ : b_ ? *b_ : a_; }

  [[nodiscard]] bool other_triangles_unchanged() const {
    for (Index k = 0; k < count_; ++k) {
      const Matrix a = a_.get(k);
      if (!same_bits(a, rounded(problem_.type, triangle_of(problem_.triangle, a, beyond_the_triangle(k)))))
        return false;
    }
    return true;
  }

  [[nodiscard]] Index first_pivot(Index k) const {
    return pivot_spacing_.offset + k * (problem_.n + pivot_spacing_.gap);
  }

  [[nodiscard]] bool pivot_padding_unchanged() const {
    Integers rest = pivots_;
    for (Index k = 0; k < count_; ++k) std::fill_n(rest.begin() + first_pivot(k), problem_.n, integer_poison);
    return rest == given_pivots_;
  }

  void set_matrices(const Batch& batch) {
    for (Index k = 0; k < a_.matrices(); ++k) {
      const System& system = batch[k];
      if (problem_.factors() || by_cholesky()) {
        a_.set(k, by_cholesky() ? given_triangle(problem_, system.a, k) : system.a);
        continue;
      }
      const lapack::Factors factors = stored_factors(problem_, system.a);
      a_.set(k, factors.lu);
      const Pivots& pivots = system.junk_pivots.empty() ? factors.pivots : system.junk_pivots;
      if (problem_.has_pivots()) std::ranges::copy(pivots, pivots_.begin() + first_pivot(k));
    }
  }

  [[nodiscard]] Storage poisoned(const generator::Shape& shape, const Spacing& spacing) const {
    Storage storage(generator::type_of(shape.slot, problem_), shape.layout,
                    {count_, shape.rows, shape.columns}, spacing);
    const Matrix matrix(shape.rows, shape.columns, poison);
    for (Index k = 0; k < count_; ++k) storage.set(k, matrix);
    return storage;
  }

  Problem problem_;
  Index count_;
  Storage a_;
  bool writes_a_;
  std::optional<Storage> b_;
  std::optional<Storage> x_;
  std::map<generator::Slot, Storage> extras_;
  Spacing pivot_spacing_;
  Integers given_pivots_;
  Integers pivots_;
  Integers info_;
  Integers failures_;
};

std::vector<Answer> launch_plan(const Problem& problem, const Plan& plan, const Batch& batch,
                                const Placement& placement) {
  const std::string context = " in a batch of " + std::to_string(batch.size()) + ", " + to_text(placement);
  Operands operands(problem, batch, placement);
  operands.run(plan);
  if (const std::string fault = operands.trespass(); !fault.empty()) fail(fault + context);

  std::vector<Answer> answers = operands.answers();
  // Where info is given the counter must agree with it, and the check of each answer names a wrong info.
  Index failed = 0;
  for (Index k = 0; k < std::ssize(batch); ++k)
    failed += answers[k].info.value_or(batch[k].info) != 0 ? 1 : 0;
  if (const Index counted = operands.counted_failures().value_or(failed); counted != failed) {
    fail("failures rose by " + std::to_string(counted) + ", not " + std::to_string(failed) + "," + context);
  }
  return answers;
}

}  // namespace

Matrix given_triangle(const Problem& problem, const Matrix& a, Index k) {
  Matrix given = problem.factors() ? a : lapack::potrf(problem.type, problem.triangle, a);
  for (Index i = 0; i < problem.n; ++i) given(i, i).imag(beyond_the_triangle(k).imag());
  return triangle_of(problem.triangle, given, beyond_the_triangle(k));
}

std::string to_text(const Placement& placement) {
  return "a " + to_text(placement.a) + ", b " + to_text(placement.b) + ", x " +
         (placement.in_place ? "in place" : to_text(placement.x)) + ", pivots " + to_text(placement.pivots) +
         (placement.info ? "" : ", no info") + (placement.failures ? "" : ", no counter");
}

bool can_solve_in_place(const Problem& problem) {
  return (problem.solves() || problem.inverts()) && problem.x == generator::usual_x(problem);
}

Placement any_placement(const Problem& problem, Random& random) {
  Placement placement{.in_place = random.coin() && can_solve_in_place(problem), .failures = random.coin()};
  if (random.coin()) {
    for (Spacing* spacing : {&placement.a, &placement.b, &placement.x, &placement.pivots}) {
      *spacing = {.gap = random.pick<Index>({0, 1, 4, 7}), .offset = random.below(4)};
    }
  }
  return placement;
}

bool same_bits(const Answer& left, const Answer& right) {
  return same_bits(left.lu, right.lu) && left.pivots == right.pivots && same_bits(left.x, right.x) &&
         left.info == right.info &&
         std::ranges::equal(left.extras, right.extras,
                            [](const auto& p, const auto& q) { return same_bits(p.second, q.second); });
}

std::vector<Answer> launch(const Kernel& kernel, const Batch& batch, const Placement& placement) {
  std::vector<Answer> answers = launch_plan(kernel.problem, kernel.plans.front(), batch, placement);
  if (kernel.plans.size() == 1) return answers;

  const std::vector<Answer> reversed = launch_plan(kernel.problem, kernel.plans.back(), batch, placement);
  for (Index k = 0; k < std::ssize(batch); ++k) {
    if (!same_bits(answers[k], reversed[k])) {
      fail("system " + std::to_string(k) + " (" + std::string(batch[k].kind) +
           ") depends on the order in which threads run, " + to_text(placement));
    }
  }
  return answers;
}

}  // namespace shoal::test
