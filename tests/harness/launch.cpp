#include "launch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <list>
#include <mutex>

#include <fmt/format.h>

#include "assembly.hpp"
#include "device.hpp"
#include "elements.hpp"

namespace shoal::test {

namespace {

using generator::Shape;
using generator::Signature;

constexpr std::int32_t integer_poison = -0x5bad5bad;
// The counter starts above zero, to tell adding from storing.
constexpr std::int32_t earlier_failures = 1000;

Value not_a_number() { return {std::nan(""), std::nan("")}; }

// NaN shows that what lies outside the part was read, and a number that it was written. Which it is depends
// on the system, and not on its place in the batch.
Matrix with_junk(const Portion& part, Matrix a) {
  if (a.values().empty()) return a;
  const Value junk =
      std::popcount(std::bit_cast<std::uint64_t>(a(0, 0).real())) % 2 == 0 ? not_a_number() : poison;
  for (Index i = 0; part.hermitian && i < a.rows(); ++i) a(i, i).imag(junk.imag());
  return only(part, std::move(a), junk);
}

const Shape* replaced_by(const Shape& output, const Signature& signature) {
  const Shape* input = signature.find(output.may_be);
  return input != nullptr && input->layout == output.layout ? input : nullptr;
}

bool is_masked(const System& system) {
  const auto mask = system.given.find("mask");
  return mask != system.given.end() && all_zero(mask->second);
}

/// The operands of one call.
class Launch {
 public:
  Launch(const Kernel& kernel, const Call& call)
      : kernel_(kernel), batch_(call.batch), placement_(call.placement), count_(std::ssize(batch_)) {
    if (count_ == 0) return;
    for (const Shape& shape : signature_.operands) add(shape);
    if (assembles(kernel.problem)) arrays_.emplace(kernel.problem, count_);
    for (Index k = 0; k < count_; ++k) set(k);
    if (signature_.info && placement_.info) integers("info", count_).fill(integer_poison);
    if (signature_.info && placement_.failures) integers("failures", 1).fill(earlier_failures);
  }

  Arguments upload() {
    Arguments arguments{.batch = count_};
    if (count_ == 0) return arguments;
    for (auto& [name, storage] : stored_) storage.upload(engine());
    for (const Shape& shape : signature_.operands) {
      if (homes_.contains(shape.name))
        operand_named(arguments, shape.name) = home(shape).operand(shape.written);
    }
    const auto address = [&](std::string_view name) {
      return stored_.contains(name) ? stored_.at(name).address() : nullptr;
    };
    arguments.info = static_cast<std::int32_t*>(address("info"));
    arguments.failures = static_cast<std::int32_t*>(address("failures"));
    if (const auto& alpha = batch_.front().alpha) arguments.alpha = *alpha;
    if (const auto& beta = batch_.front().beta) arguments.beta = *beta;
    if (arrays_) arguments.data = arrays_->upload(engine(), address("mask"));
    return arguments;
  }

  void download() {
    for (auto& [name, storage] : stored_) storage.download();
    if (arrays_) arrays_->download();
  }

  [[nodiscard]] std::vector<Answer> answers() const {
    check_memory();
    std::vector<Answer> all(count_);
    Index failed = 0;
    for (Index k = 0; k < count_; ++k) {
      if (stored_.contains("info"))
        all[k].info = static_cast<std::int32_t>(stored_.at("info").after(k)(0, 0).real());
      if (is_masked(batch_[k])) {
        check_left_alone(k, all[k].info);
        all[k].info.reset();
        continue;
      }
      // Where info is given the rest must agree with it, and the check of each answer names a wrong info.
      const bool fails = signature_.info && all[k].info.value_or(batch_[k].info) != 0;
      failed += fails ? 1 : 0;
      if (!is_empty(k)) all[k].outputs = outputs(k, fails);
    }
    if (stored_.contains("failures")) {
      const auto counted =
          static_cast<Index>(stored_.at("failures").after(0)(0, 0).real()) - earlier_failures;
      if (counted != failed) fault(fmt::format("failures rose by {}, not {},", counted, failed));
    }
    return all;
  }

 private:
  [[nodiscard]] const Storage& home(const Shape& shape) const { return stored_.at(homes_.at(shape.name)); }
  [[nodiscard]] bool is_empty(Index k) const { return kernel_.mixture && kernel_.mixture->orders[k] == 0; }
  [[nodiscard]] bool consumes() const { return kernel_.problem[field::consume]; }

  [[noreturn]] void fault(const std::string& text) const {
    fail(fmt::format("{} in a batch of {}, {}", text, count_, to_text(placement_)));
  }
  [[noreturn]] void fault(Index k, std::string_view text, std::string_view operand) const {
    fault(fmt::format("system {} ({}) {} {}", k, batch_[k].kind, text, operand));
  }

  Storage& integers(std::string_view name, Index count) {
    return stored_.try_emplace(name, Shape{.name = name, .element = ElementType::i32}, count).first->second;
  }

  [[nodiscard]] Storage storage_for(const Shape& shape) const {
    const std::vector<Spacing>& spacings = placement_.spacings;
    if (!shape.listed()) {
      const bool packed = spacings.empty() || kernel_.mixture || (shape.name == "mask" && consumes());
      return {shape, count_,
              packed ? Spacing{} : spacings[(&shape - signature_.operands.data()) % spacings.size()]};
    }
    std::vector<Shape> shapes;
    for (const Index order : kernel_.mixture->orders)
      shapes.push_back(*signature_of(of_order(kernel_.problem, order)).find(shape.name));
    return {shapes, kernel_.mixture->offsets.at(shape.places)};
  }

  void add(const Shape& shape) {
    if (shape.optional && !shape.written && !batch_.front().given.contains(shape.name)) return;
    const Shape* input = placement_.in_place ? replaced_by(shape, signature_) : nullptr;
    homes_[shape.name] = input != nullptr ? input->name : shape.name;
    if (shape.written || (shape.name == "mask" && consumes())) written_.insert(homes_[shape.name]);
    if (input != nullptr) return;
    Storage& storage = stored_.emplace(shape.name, storage_for(shape)).first->second;
    storage.fill(shape.scaled_by_beta                ? not_a_number()
                 : shape.element != ElementType::i32 ? poison
                 : shape.written                     ? integer_poison
                                                     : 1);
  }

  void set(Index k) {
    Operands inputs = batch_[k].given;
    if (!is_empty(k)) {
      inputs =
          inputs_of(kernel_.mixture ? of_order(kernel_.problem, kernel_.mixture->orders[k]) : kernel_.problem,
                    batch_[k]);
      inputs["a"] = with_junk(part_, std::move(inputs["a"]));
    }
    for (const auto& [name, matrix] : inputs) {
      const auto storage = stored_.find(name);
      if (storage != stored_.end() && k < storage->second.matrices()) storage->second.set(k, matrix);
    }
    if (arrays_) arrays_->set(k, inputs);
  }

  void check_memory() const {
    for (const auto& [name, storage] : stored_) {
      if (!homes_.contains(name)) continue;
      if (!written_.contains(name) && !storage.unchanged())
        fault(fmt::format("{}, an input, was written", name));
      if (written_.contains(name) && !storage.padding_unchanged())
        fault(fmt::format("the padding of {} was written", name));
    }
  }

  void check_left_alone(Index k, std::optional<std::int32_t> info) const {
    if (info.value_or(integer_poison) != integer_poison) fault(k, "is masked, and was given", "info");
    if (consumes() && !all_zero(arrays_->consumed(k))) fault(k, "is masked, and was given to", "consume()");
    for (const Shape& shape : signature_.operands) {
      if (shape.written && !same_bits(home(shape).before(k), home(shape).after(k)))
        fault(k, "is masked, and was given", shape.name);
    }
  }

  [[nodiscard]] Operands outputs(Index k, bool fails) const {
    Operands found;
    for (const Shape& shape : signature_.operands) {
      if (!shape.written) continue;
      Matrix after = home(shape).after(k);
      if (fails && shape.spares_on_failure) {
        const bool in_place = homes_.at(shape.name) != shape.name;
        if (in_place && !same_bits(after, home(shape).before(k)))
          fault(k, "failed, and lost its", shape.may_be);
        if (!in_place && !all_nan(kernel_.problem.type(), after))
          fault(k, "failed, and lacks NaN in", shape.name);
      }
      const bool factors = shape.name == "a" || shape.name == "factors";
      if (factors && shape.clears_rest && !same_outside(part_, after, Matrix(after.rows(), after.columns())))
        fault(k, "lacks zeros in the other triangle of", shape.name);
      if (factors && !shape.clears_rest && !same_outside(part_, after, home(shape).before(k)))
        fault(k, "wrote the other triangle of", shape.name);
      found[factors ? "a" : shape.name] = factors ? only(part_, std::move(after)) : std::move(after);
    }
    if (consumes() && !all_zero(found["x"] = arrays_->consumed(k)) && fails)
      fault(k, "failed, and was given to", "consume()");
    return found;
  }

  const Kernel& kernel_;
  const Batch& batch_;
  const Placement& placement_;
  Index count_;
  Signature signature_ = signature_of(kernel_.problem);
  Portion part_ = part_of(kernel_.problem, "a");
  std::map<std::string_view, Storage> stored_;          // what has memory of its own
  std::map<std::string_view, std::string_view> homes_;  // of each operand that is passed
  std::set<std::string_view> written_;                  // among those homes
  std::optional<AssemblyArrays> arrays_;
};

std::vector<std::vector<Answer>> launch_plan(const Kernel& kernel, const Plan& plan,
                                             const std::vector<Call>& calls) {
  std::list<Launch> launches;
  for (const Call& call : calls) launches.emplace_back(kernel, call);
  {
    // One launch at a time on a GPU, so that a fault is charged to the kernel that caused it.
    static std::mutex gpu;
    const auto lock = on_gpu() ? std::unique_lock(gpu) : std::unique_lock<std::mutex>();
    std::vector<Arguments> batches(calls.size());
    std::ranges::transform(launches, batches.begin(), &Launch::upload);
    if (batches.size() == 1) {
      plan.run(batches.front());
    } else {
      plan.run_all(batches);
    }
    for (Launch& one : launches) one.download();
  }
  std::vector<std::vector<Answer>> answers(calls.size());
  std::ranges::transform(launches, answers.begin(), &Launch::answers);
  return answers;
}

}  // namespace

std::string to_text(const Placement& placement) {
  std::string text = placement.spacings.empty() ? "packed" : "gap+offset";
  for (const Spacing& spacing : placement.spacings)
    text += fmt::format(" {}+{}", spacing.gap, spacing.offset);
  return text + (placement.in_place ? ", in place" : "") + (placement.info ? "" : ", no info") +
         (placement.failures ? "" : ", no counter");
}

bool can_work_in_place(const Problem& problem) {
  const Signature signature = signature_of(problem);
  return std::ranges::any_of(signature.operands,
                             [&](const Shape& shape) { return replaced_by(shape, signature) != nullptr; });
}

Placement any_placement(Random& random) {
  Placement placement{.in_place = random.coin(), .failures = random.coin()};
  placement.spacings.resize(random.coin() ? 5 : 0);
  for (Spacing& spacing : placement.spacings)
    spacing = {.gap = random.pick<Index>({0, 1, 4, 7}), .offset = random.below(4)};
  return placement;
}

bool same_bits(const Answer& left, const Answer& right) {
  return left.info == right.info &&
         std::ranges::equal(left.outputs, right.outputs,
                            [](const auto& p, const auto& q) { return same_bits(p.second, q.second); });
}

std::vector<std::vector<Answer>> launch_all(const Kernel& kernel, const std::vector<Call>& calls) {
  std::vector<std::vector<Answer>> answers = launch_plan(kernel, kernel.plans.front(), calls);
  if (kernel.plans.size() == 1) return answers;

  const std::vector<std::vector<Answer>> reversed = launch_plan(kernel, kernel.plans.back(), calls);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    for (std::size_t k = 0; k < answers[i].size(); ++k) {
      if (same_bits(answers[i][k], reversed[i][k])) continue;
      fail(fmt::format("system {} ({}) depends on the order in which threads run, {}", k,
                       calls[i].batch[k].kind, to_text(calls[i].placement)));
    }
  }
  return answers;
}

std::vector<Answer> launch(const Kernel& kernel, const Batch& batch, const Placement& placement) {
  return std::move(launch_all(kernel, {{batch, placement}}).front());
}

}  // namespace shoal::test
