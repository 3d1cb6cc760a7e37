#include "workload.hpp"

#include <algorithm>
#include <utility>

#include "instruments.hpp"
#include "median.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::bench {
namespace {

// What the host may spend on drawing a batch's systems, and on one ratio of one of them.
constexpr std::int64_t host_steps = 1 << 17;

std::int64_t entries_of(const Batch& batch) {
  std::int64_t entries = 0;
  for (const Matrices& m : batch.operands) entries += m.rows * m.columns;
  return entries;
}

// A prime, so that a kernel which takes the wrong system seldom finds the same one. A few systems are a poor
// sample of an iteration's time, so the host spends more to reach 61.
std::int64_t period_of(const Batch& batch) {
  const bool iterates = reference::reference_of(batch.problem).iterates();
  std::int64_t period = 3;
  for (const std::int64_t prime : {7, 13, 31, 61, 127, 251, 509, 1021, 2039, 4093, 8191}) {
    if (prime * entries_of(batch) <= (iterates && prime <= 61 ? 32 : 1) * host_steps) period = prime;
  }
  return std::min(period, batch.count);
}

}  // namespace

Workload::Workload(Arena& arena, const generator::Problem& problem, std::optional<std::int64_t> batch,
                   int repeats)
    : arena_(arena), repeats_(repeats) {
  const std::int64_t room = arena.room_for(problem);
  // Whole tiles of systems keep an interleaved operand's rows aligned, as its users do.
  const std::int64_t count = batch.value_or(room < 256 ? room : room / 256 * 256);
  const Batch shapes = Batch::unplaced(problem, count, &arena.backend);
  if (std::ranges::any_of(shapes.operands, [](const Matrices& m) { return m.rows * m.columns == 0; }))
    refuse("'{}' is empty", generator::to_text(problem));
  if (count < 1 || count > room)
    refuse("'{}' has room for batches of 1 to {}", generator::to_text(problem), room);

  const auto copies = static_cast<double>(arena.operand_bytes) / Arena::bytes_for(problem, count);
  place(shapes, std::min<std::int64_t>(static_cast<std::int64_t>(copies), repeats + 1));
  fill();
}

void Workload::place(const Batch& shapes, std::int64_t turns) {
  batches_.assign(turns, shapes);
  std::byte* next = arena_.work.data();
  const auto take = [&](std::size_t bytes) {
    return std::exchange(next,
                         next + (turns * bytes + Arena::alignment - 1) / Arena::alignment * Arena::alignment);
  };
  for (std::size_t i = 0; i < shapes.operands.size(); ++i) {
    const Matrices& shape = shapes.operands[i];
    std::byte* const data = take(shape.bytes());
    auto* const pointers = reinterpret_cast<void**>(take(shapes.count * sizeof(void*)));
    if (shape.is_input()) originals_[shape.name] = take(shape.bytes());
    for (std::int64_t turn = 0; turn < turns; ++turn) {
      Matrices& m = batches_[turn].operands[i];
      m.data = data + turn * shape.bytes();
      m.pointers = pointers + turn * shapes.count;
      if (m.layout.kind() == Layout::Kind::pointers) m.point_at_systems();
    }
  }
  for (std::int64_t turn = 0; turn < turns; ++turn)
    batches_[turn].info = arena_.info.data() + turn * shapes.count * shapes.lines;
}

void Workload::fill() {
  const Batch& first = batches_.front();
  const generator::Problem& problem = first.problem;
  reference::Random random("workload");
  systems_.resize(period_of(first));
  for (reference::System& system : systems_)
    system = reference::reference_of(problem).regular(problem, random);
  systems_ = reference::with_shared_operands(problem, std::move(systems_));

  std::map<std::string_view, std::vector<reference::Matrix>> inputs;
  for (const reference::System& system : systems_) {
    for (auto& [name, matrix] : reference::inputs_of(problem, system))
      inputs[name].push_back(std::move(matrix));
  }
  for (const auto& [name, place] : originals_) {
    Matrices original = first[name];
    original.data = place;
    original.fill(inputs.at(name));
    repeat(arena_.backend, place, original.bytes(), original.bytes() * batches_.size());
  }
}

void Workload::make_pointers() const {
  for (const Batch& batch : batches_) {
    for (const Matrices& m : batch.operands) m.point_at_systems();
  }
}

void Workload::restore(bool in_place) const {
  const Batch& first = batches_.front();
  for (const Matrices& m : first.operands) {
    const Matrices* source = m.is_input() ? &m : first.find(m.may_be);
    if (source == nullptr || source->bytes() != m.bytes() || !(in_place || (m.is_input() && m.written)))
      continue;
    Instruments(arena_.backend).copy(m.data, originals_.at(source->name), m.bytes() * batches_.size());
  }
}

// So that the last solver's answer cannot pass for the next one's.
void Workload::wipe() const {
  for (const Matrices& m : batches_.front().operands) {
    const std::size_t bytes = m.bytes() * batches_.size();
    if (m.is_input()) {
      Instruments(arena_.backend).copy(m.data, originals_.at(m.name), bytes);
    } else {
      arena_.backend.zero(reinterpret_cast<std::int32_t*>(m.data), bytes / sizeof(std::int32_t), {});
    }
  }
}

double Workload::worst_ratio(const Batch& batch, bool strict) const {
  const double steps = static_cast<double>(entries_of(batch)) + reference::flops(batch.problem);
  const auto samples = std::clamp<std::int64_t>(static_cast<std::int64_t>(4 * host_steps / steps), 2, 32);
  double worst = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t k = (batch.count - 1) * sample / (samples - 1);
    const reference::System& system = systems_[k % std::ssize(systems_)];
    reference::Operands outputs;
    for (const Matrices& m : batch.operands) {
      if (!m.written) continue;
      const reference::Matrix& found = outputs[m.name] = m.download(k);
      if (!strict || !m.is_input()) continue;
      if (!same_outside(reference::part_of(batch.problem, m.name), found,
                        inputs_of(batch.problem, system).at(m.name)))
        return reference::infinite;
    }
    worst = std::max(worst, judge(batch.problem, system, outputs, {strict, host_steps}).worst_ratio());
  }
  return worst;
}

Batch Workload::leading(int turn, std::optional<std::int64_t> systems) const {
  return systems && *systems < batch() ? batches_[turn].part(0, *systems) : batches_[turn];
}

std::int64_t Workload::systems_for(double seconds, const std::function<void(const Batch&)>& solver,
                                   bool in_place) const {
  // Several for each multiprocessor of a large card.
  constexpr std::int64_t fewest = 1024;
  std::int64_t systems = fewest;
  while (systems < batch()) {
    const Batch part = leading(0, systems);
    const double taken = median_seconds(
        arena_.backend, 1, [&](int) { restore(in_place); }, [&](int) { solver(part); });
    if (2 * taken >= seconds) break;
    systems *= taken * 8 < seconds ? 8 : 2;
  }
  return std::min(systems, batch());
}

Workload::Timing Workload::time(const std::function<void(const Batch&)>& solver, bool in_place,
                                std::optional<std::int64_t> systems,
                                const std::function<void(const Batch&)>& prepare) const {
  const int turns = static_cast<int>(batches_.size());
  std::vector<Batch> parts;
  parts.reserve(turns);
  for (int turn = 0; turn < turns; ++turn) parts.push_back(leading(turn, systems));
  const double seconds = median_seconds(
      arena_.backend, repeats_,
      [&](int run) {
        if (run == 0) wipe();
        if (prepare) prepare(parts[run % turns]);
        if (run % turns != 0) return;
        restore(in_place);
        if (turns > 1) arena_.flush();
      },
      [&](int run) { solver(parts[run % turns]); });
  return {seconds, worst_ratio(parts[repeats_ % turns], !in_place)};
}

}  // namespace shoal::bench
