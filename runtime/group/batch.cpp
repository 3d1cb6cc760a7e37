// Shares out a batch. It knows an operation only by the roles of its operands.
#include "batch.hpp"

#include <algorithm>
#include <unordered_set>

#include "operand_transfer.hpp"
#include "parallel.hpp"
#include "plan/check_arguments.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::detail::group {
namespace {

// Large enough to hide what a step costs the host, and small enough that the first and the last, which
// overlap nothing, are soon over.
constexpr Size chunk_bytes = Size{32} << 20;

// An array that the call reads or writes, and the arguments that name it: two for x in place of b.
struct Binding {
  Home home;
  std::vector<Operand Arguments::*> operands;  // none for info
};

std::vector<Binding> bindings_of(const PlanState& state, const Arguments& arguments) {
  std::vector<Binding> bindings;
  if (has_work(state, arguments)) {
    const auto& roles = state.work.roles;
    const auto operands = checked_operands(state.work, arguments);
    const device::Number beta = number_of(arguments.beta, state.work.beta);
    const bool overwrites = beta.re == 0 && beta.im == 0;
    for (std::size_t i = 0; i < roles.size(); ++i) {
      if (operands[i].data == nullptr) continue;
      const Role& role = roles[i];
      const Size element = generator::element_bytes(role.element);
      bindings.push_back({{layout_in_call(role, operands[i]), role.rows, role.columns, element,
                           role.read && !(role.scaled_by_beta && overwrites), role.written,
                           static_cast<std::byte*>(operands[i].data), operands[i].stride},
                          {role.member}});
    }
  }
  if (arguments.info != nullptr) {
    bindings.push_back({{.layout = {},
                         .rows = state.asked.lines,
                         .element = sizeof(std::int32_t),
                         .read = state.asked.problem[generator::field::masked],
                         .written = true,
                         .data = reinterpret_cast<std::byte*>(arguments.info),
                         .stride = state.asked.lines},
                        {}});
  }
  return bindings;
}

void read_pointers(Members& members, Home& home, Size batch) {
  home.systems.resize(batch);
  members.copy_now(home.systems.data(), home.data, batch * Size{sizeof(void*)});
  // No two GPUs, nor a GPU and the host, share so small a part of the address space.
  constexpr std::uintptr_t region_bytes = 2 << 20;
  std::unordered_set<std::uintptr_t> regions;
  const auto hosted = [&](Size k) { return on_host(members[0].port->locate(home.systems[k])); };
  for (Size k = 0; k < batch; ++k) {
    if (!regions.insert(reinterpret_cast<std::uintptr_t>(home.systems[k]) / region_bytes).second) continue;
    home.landmarks.push_back(home.systems[k]);
    if (hosted(k) != hosted(0))
      refuse(
          "of systems 0 and {} of a pointer array, one is on the host and one on a GPU: a group needs them "
          "all one way",
          k);
  }
}

// Two arrays of pointers may lead to the same matrices.
bool same_memory(const Home& input, const Home& output) {
  if (!input.indirect() || !output.indirect()) return input.data == output.data;
  if (input.systems == output.systems) return true;
  const auto [met, other] = std::ranges::mismatch(input.systems, output.systems, std::not_equal_to{});
  if (met != input.systems.end()) {
    refuse("system {} is solved in place and others are not, but a group needs them all one way",
           met - input.systems.begin());
  }
  return false;
}

// An output that is an input shares its buffer, so that the kernel sees that it is.
void join_aliases(std::vector<Binding>& bindings) {
  for (auto output = bindings.begin(); output != bindings.end(); ++output) {
    const auto input = std::find_if(bindings.begin(), output, [&](const Binding& earlier) {
      return output->home.written && same_memory(earlier.home, output->home);
    });
    if (input == output) continue;
    input->home.written = true;
    input->operands.push_back(output->operands.front());
    output = bindings.erase(output) - 1;
  }
}

// One member's share.
class BatchShare {
 public:
  BatchShare(Member& member, Plan plan, const std::vector<Binding>& bindings, const Arguments& arguments,
             Span share)
      : member_(member), plan_(std::move(plan)), bindings_(bindings), arguments_(arguments), share_(share) {
    for (const Binding& binding : bindings) transfers_.emplace_back(binding.home, *member.port, share);
  }

  [[nodiscard]] Need least_need() const { return need(1, 1); }

  /// Chooses the chunks. Large systems get larger ones, since it takes `wave` to keep the card busy.
  void fit(Size wave) {
    const auto largest = [&](const auto& fits) {
      Size low = 0;
      for (Size high = share_.count; low < high;) {
        const Size middle = high - (high - low) / 2;
        if (fits(middle)) {
          low = middle;
        } else {
          high = middle - 1;
        }
      }
      return low;
    };
    const Size room = member_.cap - workspace_;
    const Size wanted = largest([&](Size systems) {
      return need(systems, 1).device - least_need().device <= (systems <= wave ? 8 : 1) * chunk_bytes;
    });
    slots_ = wanted == share_.count && need(wanted, 1).device <= room ? 1 : max_slots;
    while (slots_ > 1 && need(1, slots_).device > room) --slots_;
    capacity_ =
        largest([&](Size systems) { return systems <= wanted && need(systems, slots_).device <= room; });
  }

  void reserve() { member_.reserve(need(capacity_, slots_)); }

  /// Returns the systems that failed, if the caller counts them.
  std::int32_t run(std::size_t threads, const std::atomic<bool>& stop) {
    Room room{member_.memory.get(), member_.pinned.get()};
    for (OperandTransfer& transfer : transfers_) transfer.settle(capacity_, slots_, room);
    const Transfer counter{room.device,
                           {{.home = reinterpret_cast<std::byte*>(&failures_), .width = sizeof failures_}},
                           {.home = room.pinned, .width = sizeof failures_}};
    const Size steps = (share_.count + capacity_ - 1) / capacity_;
    const auto step_at = [&](Size index) {
      const Size first = share_.first + index * capacity_;
      Step step;
      Arguments arguments = place(index, {first, std::min(capacity_, share_.end() - first)}, step);
      if (arguments.failures != nullptr) {
        arguments.failures = reinterpret_cast<std::int32_t*>(counter.device);
        if (index == 0) step.loads.push_back(counter);
        if (index == steps - 1) step.stores.push_back(counter);
      }
      step.work = [plan = plan_, arguments](Stream stream) { plan.run(arguments, stream); };
      return step;
    };
    run_schedule(*member_.port, {steps, slots_, step_at, threads}, stop);
    return failures_;
  }

 private:
  [[nodiscard]] Need need(Size capacity, int slots) const {
    const Size counter = arguments_.failures != nullptr ? aligned(sizeof failures_) : 0;
    Need sum{counter, counter, workspace_};
    for (const OperandTransfer& transfer : transfers_) {
      const Need one = transfer.need(capacity, slots);
      sum.device += one.device;
      sum.pinned += one.pinned;
    }
    return sum;
  }

  Arguments place(Size index, Span chunk, Step& step) {
    Arguments arguments = arguments_;
    arguments.batch = chunk.count;
    for (std::size_t i = 0; i < transfers_.size(); ++i) {
      const Placed placed = transfers_[i].carry(index, chunk, step);
      if (bindings_[i].operands.empty()) arguments.info = static_cast<std::int32_t*>(placed.data);
      for (const auto operand : bindings_[i].operands) {
        auto& pointer = const_cast<Pointer&>(pointer_of(arguments.*operand));
        pointer.address = placed.data;
        pointer.stride = placed.stride;
      }
    }
    return arguments;
  }

  Member& member_;
  Plan plan_;
  Size workspace_ = plan_.info().workspace_bytes;
  const std::vector<Binding>& bindings_;
  const Arguments& arguments_;
  Span share_;
  std::vector<OperandTransfer> transfers_;
  Size capacity_ = 0;
  int slots_ = 0;
  std::int32_t failures_ = 0;
};

}  // namespace

void run_batch(Members& members, const PlanState& state, const std::function<Plan(const Member&)>& plans,
               const Arguments& arguments, Stream stream) {
  if (state.mixture)
    refuse("a group cannot split a batch of mixed orders: give each device a plan for its own part");
  if (state.asked.data_bytes > 0)
    refuse(
        "a group cannot split the arrays that an assembly reads: run the plan on each device with its own "
        "data");
  check_call(state.asked, arguments);
  if (arguments.batch == 0) return;
  std::vector<Binding> bindings = bindings_of(state, arguments);
  if (bindings.empty()) return;

  std::vector<const void*> addresses{arguments.failures};
  for (const Binding& binding : bindings) addresses.push_back(binding.home.data);
  members[0].port->follow(stream, addresses);
  for (Binding& binding : bindings) {
    if (!binding.home.indirect()) continue;
    read_pointers(members, binding.home, arguments.batch);
    members[0].port->follow(stream, binding.home.landmarks);
  }
  join_aliases(bindings);

  // With more members than systems, the last have no share.
  std::vector<BatchShare> shares;
  members.each([&](std::size_t member) {
    const Span share = share_of(arguments.batch, member, members.size());
    if (share.count > 0)
      shares.emplace_back(members[member], plans(members[member]), bindings, arguments, share);
  });
  const Size wave = state.passes.empty() ? 1
                                         : Size{state.passes.front().kernel->resident_blocks()} *
                                               generator::mapping_of(state.config).systems;
  for (std::size_t member = 0; member < shares.size(); ++member) {
    const Need least = shares[member].least_need();
    if (least.device + least.workspace > members[member].cap) {
      refuse(
          "memory_cap is {} bytes, but one system of '{}' needs {} on {}{}", members[member].cap,
          generator::to_text(state.asked.problem), least.device + least.workspace, members.name(member),
          least.workspace > 0 ? fmt::format(", of which {} are the plan's workspace", least.workspace) : "");
    }
    shares[member].fit(wave);
  }
  members.each([&](std::size_t member) {
    if (member < shares.size()) shares[member].reserve();
  });

  const std::size_t threads = std::clamp<std::size_t>(hardware_threads() / shares.size(), 1, 8);
  std::atomic<std::int32_t> failures = 0;
  members.together([&](std::size_t member, const std::atomic<bool>& stop) {
    if (member < shares.size()) failures += shares[member].run(threads, stop);
  });
  if (failures == 0) return;
  std::int32_t count = 0;
  members.copy_now(&count, arguments.failures, sizeof count);
  count = failures += count;
  members.copy_now(arguments.failures, &count, sizeof count);
}

}  // namespace shoal::detail::group
