#include "mixed_launch.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string>

#include "cases.hpp"
#include "plan/engine_access.hpp"
#include "plan/roles.hpp"
#include "problem/text.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

using generator::Slot;
using Orders = std::vector<std::int32_t>;

// Where the entries of an operand's systems lie, as one long column that is otherwise poison.
class Ragged {
 public:
  Ragged(const Layout& layout, const Orders& orders, std::optional<Index> columns, bool scattered,
         Random& random)
      : layout_(layout), orders_(orders), columns_(columns), offsets_(orders.size()) {
    std::vector<Index> sequence = random.permutation(std::ssize(orders));
    if (!scattered) std::ranges::sort(sequence);
    for (const Index k : sequence) {
      offsets_[k] = size_ += scattered ? random.below(4) : 0;
      size_ += ld(k) * (by_rows() ? orders[k] : width(k));
    }
  }

  [[nodiscard]] const std::vector<std::int64_t>& offsets() const { return offsets_; }
  [[nodiscard]] bool indirect() const { return layout_.kind() == Layout::Kind::pointers; }
  [[nodiscard]] Matrix blank() const { return {size_ + 1, 1, poison}; }

  void set(Matrix& all, Index k, const Matrix& matrix) const {
    for_each_entry(k, [&](Index i, Index j, Index place) { all(place, 0) = matrix(i, j); });
  }

  [[nodiscard]] Matrix get(const Matrix& all, Index k) const {
    Matrix matrix(orders_[k], width(k));
    for_each_entry(k, [&](Index i, Index j, Index place) { matrix(i, j) = all(place, 0); });
    return matrix;
  }

 private:
  [[nodiscard]] bool by_rows() const { return layout_.kind() == Layout::Kind::row_major; }
  [[nodiscard]] Index width(Index k) const { return columns_.value_or(orders_[k]); }
  [[nodiscard]] Index ld(Index k) const { return layout_.ld().value_or(by_rows() ? width(k) : orders_[k]); }

  void for_each_entry(Index k, const std::function<void(Index, Index, Index)>& visit) const {
    for (Index j = 0; j < width(k); ++j) {
      for (Index i = 0; i < orders_[k]; ++i)
        visit(i, j, offsets_[k] + (by_rows() ? i * ld(k) + j : j * ld(k) + i));
    }
  }

  Layout layout_;
  const Orders& orders_;
  std::optional<Index> columns_;
  std::vector<std::int64_t> offsets_;
  Index size_ = 0;
};

class MixedLaunch {
 public:
  MixedLaunch(const Problem& problem, const Orders& orders, Random& random)
      : problem_(problem),
        orders_(orders),
        count_(std::ssize(orders)),
        scattered_(random.coin()),
        matrices_(problem.a, orders, {}, scattered_, random),
        sides_(problem.b, orders, problem.nrhs, scattered_, random),
        numbers_({}, ones_, 1, false, random),
        pivots_(std::accumulate(orders.begin(), orders.end(), 1), integer_poison),
        info_(count_, integer_poison),
        mask_(count_, 1) {
    std::exclusive_scan(orders.begin(), orders.end(), std::back_inserter(first_pivots_), 0);
    for (const generator::Shape& shape : generator::operands_of(problem)) {
      if (!generator::holds_integers(shape.slot) && shape.slot != Slot::alphas)
        given_[shape.slot] = of(shape.slot).blank();
    }
    for (Index k = 0; k < count_; ++k) draw_system(k, random);
  }

  void run(const Engine& engine) {
    MixedBatch batch{.orders = orders_};
    if (scattered_ && !matrices_.indirect()) batch.matrix_offsets = matrices_.offsets();
    if (scattered_ && !sides_.indirect() && problem_.solves()) batch.side_offsets = sides_.offsets();
    const Plan plan = detail::EngineAccess::plan(engine, problem_, batch);

    Arguments arguments{.batch = count_};
    std::map<Slot, Storage> stored;
    std::vector<Buffer<const std::byte*>> pointers;
    for (const auto& [slot, all] : given_) {
      const Type type = generator::type_of(slot, problem_);
      Storage& storage = stored.emplace(slot, Storage(type, {}, {1, all.rows(), 1})).first->second;
      storage.set(0, all);
      storage.upload(engine);
      Operand& operand = arguments.*detail::member_of(slot) = storage.writable();
      if (!of(slot).indirect()) continue;
      auto& pointer = const_cast<detail::Pointer&>(detail::pointer_of(operand));
      std::vector<const std::byte*> systems;
      for (const Index offset : of(slot).offsets())
        systems.push_back(static_cast<const std::byte*>(pointer.address) +
                          offset * generator::element_bytes(type));
      pointer.address = pointers.emplace_back(engine, systems).data();
      pointer.indirect = true;
    }
    Buffer<std::int32_t> pivots(engine, pivots_);
    Buffer<std::int32_t> info(engine, info_);
    const Buffer<std::int32_t> mask(engine, mask_);
    if (problem_.has_pivots()) arguments.pivots = pivots.data();
    if (problem_.has_info()) arguments.info = info.data();
    if (problem_.masked) arguments.mask = mask.data();
    if (problem_.shifted) arguments.alpha = shift;
    plan.run(arguments);
    for (auto& [slot, storage] : stored) {
      storage.download();
      found_[slot] = storage.get(0);
    }
    pivots.download(pivots_);
    info.download(info_);
  }

  void check() const {
    for (Index k = 0; k < count_; ++k) {
      const std::string fault = fault_of(k);
      require(fault.empty(),
              "system " + std::to_string(k) + ", of order " + std::to_string(orders_[k]) + ": " + fault);
    }
    require(pivots_.back() == integer_poison, "pivots were written past their end");
    for (const generator::Shape& shape : generator::operands_of(problem_)) {
      if (!found_.contains(shape.slot)) continue;
      Matrix expected = rounded(generator::type_of(shape.slot, problem_), given_.at(shape.slot));
      const Ragged& places = of(shape.slot);
      for (Index k = 0; k < count_; ++k) {
        if (shape.written && mask_[k] != 0) places.set(expected, k, places.get(found_.at(shape.slot), k));
      }
      require(same_bits(expected, found_.at(shape.slot)),
              std::string(shape.name) + " was written where it must not be");
    }
  }

 private:
  static constexpr double shift = 0.5;

  [[nodiscard]] const Ragged& of(Slot slot) const {
    if (slot == Slot::a || slot == Slot::factors || (slot == Slot::x && problem_.inverts())) return matrices_;
    return slot == Slot::b || slot == Slot::x ? sides_ : numbers_;
  }

  [[nodiscard]] Problem own_problem(Index k) const {
    Problem problem = problem_;
    problem.n = orders_[k];
    return problem;
  }

  void draw_system(Index k, Random& random) {
    const Problem problem = own_problem(k);
    if (problem.masked) mask_[k] = random.coin() ? 1 : 0;
    if (problem.n == 0) return static_cast<void>(systems_.emplace_back());
    const Index kind = random.below(6);
    System& system = systems_.emplace_back(kind == 0                       ? with_zero_column(problem, random)
                                           : kind == 1 && !problem.shifted ? not_finite(problem, random)
                                                                           : dense(problem, random));
    Matrix a = system.a;
    if (problem.shifted) {
      const double beta = power_of_two(k % 3);
      for (Index i = 0; i < problem.n; ++i) a(i, i) -= shift;
      a = rounded(problem.type, a * (1 / beta));
      system.a = a * beta;
      for (Index i = 0; i < problem.n; ++i) system.a(i, i) += shift;
      numbers_.set(given_.at(Slot::betas), k, Matrix(1, 1, beta));
    }
    if (problem.family() == generator::Family::cholesky) {
      a = given_triangle(problem, a, k);
    } else if (!problem.factors()) {
      const lapack::Factors factors = stored_factors(problem, a);
      a = factors.lu;
      std::ranges::copy(factors.pivots, pivots_.begin() + first_pivots_[k]);
    }
    matrices_.set(given_.at(Slot::a), k, a);
    if (problem.solves()) sides_.set(given_.at(Slot::b), k, system.b);
  }

  [[nodiscard]] std::string fault_of(Index k) const {
    const Problem problem = own_problem(k);
    if (mask_[k] == 0) return info_[k] == integer_poison ? "" : "it is masked, and its info was written";
    if (problem.n == 0) return !problem.has_info() || info_[k] == 0 ? "" : "its info is not 0";
    const auto first = pivots_.begin() + first_pivots_[k];
    Answer answer{.lu = {}, .pivots = {first, first + problem.n}, .x = {}, .info = {}, .extras = {}};
    if (problem.has_info()) answer.info = info_[k];
    for (const auto& [slot, all] : found_) answer.extras[slot] = of(slot).get(all, k);
    answer.x = answer.extras[Slot::x];
    answer.lu = answer.extras[problem.shifted ? Slot::factors : Slot::a];
    if (problem.family() == generator::Family::cholesky) answer.lu = triangle_of(problem.triangle, answer.lu);
    return answer_fault(problem, systems_[k], answer, false);
  }

  const Problem& problem_;
  const Orders& orders_;
  Index count_;
  Orders ones_ = Orders(count_, 1);
  bool scattered_;
  Ragged matrices_;
  Ragged sides_;
  Ragged numbers_;
  Pivots pivots_;
  std::vector<Index> first_pivots_;
  std::vector<std::int32_t> info_;
  std::vector<std::int32_t> mask_;
  Batch systems_;
  std::map<Slot, Matrix> given_;
  std::map<Slot, Matrix> found_;
};

}  // namespace

void verify_mixed(const Engine& engine, const Problem& problem, const Orders& orders, Random& random) {
  MixedLaunch launch(problem, orders, random);
  launch.run(engine);
  launch.check();
}

}  // namespace shoal::test
