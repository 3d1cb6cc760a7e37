#include "formed_launch.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <string>

#include "cases.hpp"
#include "plan/roles.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

using generator::Slot;

struct Arrays {
  const void* a;
  const void* b;
  const void* x;
  std::int32_t* mask;
  int n;
  int nrhs;
};

constexpr const char* array_reader =
    R"(struct Data { Element* a; Element* b; Element* x; int* mask; int n; int nrhs; };
__device__ Element matrix(const Data& d, long long k, int i, int j) { return d.a[(k * d.n + j) * d.n + i]; }
__device__ Element rhs(const Data& d, long long k, int i, int j) { return d.b[(k * d.nrhs + j) * d.n + i]; }
__device__ void consume(const Data& d, long long k, int i, int j, Element x) {
  const long long place = (k * d.nrhs + j) * d.n + i;
  d.x[place] = d.x[place] + x;
  d.b[place] = Element{};
  d.mask[k] = 0;
  d.a[(k * d.n + i) * d.n + i] = Element{};
})";

Matrix plus_diagonal(Matrix matrix, Value value) {
  for (Index i = 0; i < matrix.rows(); ++i) matrix(i, i) += value;
  return matrix;
}

class FormedLaunch {
 public:
  FormedLaunch(const Problem& problem, Batch batch, std::vector<std::int32_t> mask, Random& random)
      : problem_(problem),
        batch_(std::move(batch)),
        count_(std::ssize(batch_)),
        mask_(std::move(mask)),
        pivots_(count_ * problem.n, integer_poison),
        info_(count_, integer_poison),
        arguments_{.batch = count_} {
    for (const generator::Shape& shape : generator::operands_of(problem)) {
      const Spacing spacing{.gap = random.pick<Index>({0, 0, 3}), .offset = random.below(2)};
      if (generator::holds_integers(shape.slot) || (shape.optional && random.coin())) continue;
      if (const auto input = replaced_by(shape); input && random.coin()) {
        homes_[shape.slot] = *input;
      } else {
        add(shape.slot, shape.layout, shape.rows, shape.columns, spacing, poison);
      }
    }
    if (problem.assembles()) {
      arrays_.emplace(Slot::a, Storage(problem.type, {}, {count_, problem.n, problem.n}));
      for (const Slot slot : {Slot::b, Slot::x})
        arrays_.emplace(slot, Storage(problem.type, {}, {count_, problem.n, problem.nrhs}));
    }
    if (problem.shifted) {
      arguments_.alpha = alpha_ = random.pick({1.0, 0.5, 0.0}) * unit(random);
      arguments_.beta = beta_ = random.pick({1.0, 2.0}) * unit(random);
    }
    for (Index k = 0; k < count_; ++k) set_system(k, random);
  }

  void run(const Plan& plan) {
    for (auto* all : {&stored_, &arrays_}) {
      for (auto& [slot, storage] : *all) storage.upload(engine());
    }
    for (const auto& [slot, home] : homes_) arguments_.*detail::member_of(slot) = stored_.at(home).writable();
    Buffer<std::int32_t> mask(engine(), mask_);
    Buffer<std::int32_t> pivots(engine(), pivots_);
    Buffer<std::int32_t> info(engine(), info_);
    Buffer<std::int32_t> failures(engine(), std::vector<std::int32_t>{0});
    if (problem_.masked) arguments_.mask = mask.data();
    if (problem_.has_pivots()) arguments_.pivots = pivots.data();
    if (problem_.has_info()) arguments_.info = info.data();
    if (problem_.has_info()) arguments_.failures = failures.data();
    Arrays data{};
    if (problem_.assembles()) {
      const auto address = [&](Slot slot) { return detail::pointer_of(arrays_.at(slot).writable()).address; };
      data = {address(Slot::a),
              address(Slot::b),
              address(Slot::x),
              mask.data(),
              static_cast<int>(problem_.n),
              static_cast<int>(problem_.nrhs)};
      arguments_.data = &data;
    }
    plan.run(arguments_);
    for (auto* all : {&stored_, &arrays_}) {
      for (auto& [slot, storage] : *all) storage.download();
    }
    pivots.download(pivots_);
    info.download(info_);
    failures_ = failures.to_vector().front();
  }

  void check() const {
    for (const auto& [slot, storage] : stored_) {
      require(written(slot) ? storage.padding_unchanged() : storage.unchanged(),
              std::string(name(slot)) + " was written where it must not be");
    }
    for (Index k = 0; k < count_; ++k) {
      const std::string fault = mask_[k] == 0 ? skipped_fault(k) : solved_fault(k);
      require(fault.empty(), "system " + std::to_string(k) + " of " + std::to_string(count_) + ": " + fault);
    }
    require(failures_ == std::ranges::count_if(info_, [](std::int32_t info) { return info > 0; }),
            "failures is wrong");
  }

 private:
  [[nodiscard]] bool by_cholesky() const { return problem_.family() == generator::Family::cholesky; }
  Value unit(Random& random) const { return random.unit(generator::type_of(Slot::alphas, problem_)); }

  [[nodiscard]] std::optional<Slot> replaced_by(const generator::Shape& output) const {
    const Slot input = output.slot == Slot::x && problem_.solves() ? Slot::b : Slot::a;
    const bool fits = stored_.contains(input) && problem_.*generator::layout_field(input) == output.layout;
    return fits && (output.slot == Slot::x || output.slot == Slot::factors) ? std::optional(input)
                                                                            : std::nullopt;
  }

  [[nodiscard]] bool written(Slot home) const {
    return std::ranges::any_of(generator::operands_of(problem_), [&](const generator::Shape& shape) {
      return shape.written && homes_.contains(shape.slot) && homes_.at(shape.slot) == home;
    });
  }

  void add(Slot slot, const Layout& layout, Index rows, Index columns, const Spacing& spacing, Value fill) {
    stored_.emplace(slot,
                    Storage(generator::type_of(slot, problem_), layout, {count_, rows, columns}, spacing));
    homes_[slot] = slot;
    for (Index k = 0; k < count_; ++k) set(slot, k, Matrix(rows, columns, fill));
  }

  void set(Slot slot, Index k, const Matrix& matrix) {
    if (arrays_.contains(slot)) arrays_.at(slot).set(k, matrix);
    if (!stored_.contains(slot) || k >= stored_.at(slot).matrices()) return;
    stored_.at(slot).set(k, matrix);
    given_[{slot, k}] = rounded(generator::type_of(slot, problem_), matrix);
  }

  // The scalars have few digits, so a zero column stays one. Returns what is stored.
  Matrix unshifted(Index k, Random& random) {
    const bool follows = problem_.a.kind() == Layout::Kind::shared && k > 0;
    const auto own = [&](Slot slot, Value value) {
      set(slot, k, Matrix(1, 1, value));
      return stored_.contains(slot) ? value : 1.0;
    };
    // A shared matrix must stay as dominant, or as definite, as the first system's.
    const double size = power_of_two(random.between(-2, 1));
    const bool alike = problem_.a.kind() == Layout::Kind::shared;
    const bool both = stored_.contains(Slot::alphas) && stored_.contains(Slot::betas);
    const Value alpha = alpha_ * own(Slot::alphas, alike ? (both ? size : 1) : 0.75 * unit(random));
    const Value beta = beta_ * own(Slot::betas, alike ? (both ? size : 1) : size * unit(random));
    System& system = batch_[k];
    Matrix stored = follows ? first_ : rounded(problem_.type, plus_diagonal(system.a, -alpha) * (1.0 / beta));
    system.a = rounded(problem_.type, plus_diagonal(stored * beta, alpha));
    if (k == 0) first_ = stored;
    return stored;
  }

  void set_system(Index k, Random& random) {
    Matrix a = problem_.shifted ? unshifted(k, random) : batch_[k].a;
    if (by_cholesky()) {
      a = given_triangle(problem_, a, k);
    } else if (!problem_.factors()) {
      const lapack::Factors factors = stored_factors(problem_, a);
      a = factors.lu;
      std::ranges::copy(factors.pivots, pivots_.begin() + k * problem_.n);
    }
    set(Slot::a, k, a);
    if (problem_.solves()) set(Slot::b, k, batch_[k].b);
    if (problem_.assembles()) arrays_.at(Slot::x).set(k, Matrix(problem_.n, problem_.nrhs));
  }

  [[nodiscard]] Pivots pivots_of(Index k) const {
    return {pivots_.begin() + k * problem_.n, pivots_.begin() + (k + 1) * problem_.n};
  }

  [[nodiscard]] std::string skipped_fault(Index k) const {
    for (const auto& [slot, storage] : stored_) {
      if (written(slot) && !same_bits(storage.get(k), given_.at({slot, k})))
        return "it is masked, and its " + std::string(name(slot)) + " was written";
    }
    if (problem_.consume && !all_zero(arrays_.at(Slot::x).get(k))) return "it is masked, and was consumed";
    const bool pivoted = problem_.factors() && pivots_of(k) != Pivots(problem_.n, integer_poison);
    return pivoted || info_[k] != integer_poison ? "it is masked, and its pivots or info were written" : "";
  }

  [[nodiscard]] std::string solved_fault(Index k) const {
    const auto get = [&](Slot slot) { return stored_.at(homes_.at(slot)).get(k); };
    Answer answer{.lu = {}, .pivots = pivots_of(k), .x = {}, .info = {}, .extras = {}};
    if (problem_.has_info()) answer.info = info_[k];
    if (problem_.rcond) answer.extras[Slot::rcond] = get(Slot::rcond);
    if (problem_.writes_factors()) {
      const Slot slot = problem_.forms_matrix() ? Slot::factors : Slot::a;
      answer.lu = get(slot);
      if (by_cholesky()) {
        const Triangle other = problem_.triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
        Matrix before = given_.at({homes_.at(slot), k});
        for (Index i = 0; i < problem_.n; ++i) before(i, i) = answer.lu(i, i);
        if (!same_bits(triangle_of(other, answer.lu), triangle_of(other, before)))
          return "the other triangle was written";
        answer.lu = triangle_of(problem_.triangle, answer.lu);
      }
    }
    if (homes_.contains(Slot::x)) answer.x = get(Slot::x);
    if (problem_.consume) {
      answer.x = arrays_.at(Slot::x).get(k);
      if (info_[k] != 0 && !all_zero(answer.x)) return "it failed, and was consumed";
    }
    const bool in_place = homes_.contains(Slot::x) && homes_.at(Slot::x) != Slot::x;
    if (info_[k] > 0 && info_[k] == batch_[k].info && in_place && problem_.inverts())
      return same_bits(answer.x, given_.at({Slot::a, k})) ? "" : "it failed, and lost its a";
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    if (problem_.consume && info_[k] != 0) answer.x = Matrix(problem_.n, problem_.nrhs, {nan, nan});
    return answer_fault(problem_, batch_[k], answer, in_place);
  }

  const Problem& problem_;
  Batch batch_;
  Index count_;
  std::vector<std::int32_t> mask_;
  Pivots pivots_;
  std::vector<std::int32_t> info_;
  std::int32_t failures_ = 0;
  Arguments arguments_;
  Value alpha_ = 1;
  Value beta_ = 1;
  Matrix first_;                    // the first system's stored matrix
  std::map<Slot, Storage> stored_;  // the operands that have memory of their own
  std::map<Slot, Slot> homes_;      // each operand's
  std::map<Slot, Storage> arrays_;  // the assembly's
  std::map<std::pair<Slot, Index>, Matrix> given_;
};

}  // namespace

Problem with_test_assembly(Problem problem) {
  problem.assembly = generator::UserSource(array_reader);
  problem.data_bytes = sizeof(Arrays);
  return problem;
}

void verify_formed(const Problem& problem, const Plan& plan, Batch batch,
                   const std::vector<std::int32_t>& mask, Random& random) {
  FormedLaunch launch(problem, std::move(batch), mask, random);
  launch.run(plan);
  launch.check();
}

}  // namespace shoal::test
