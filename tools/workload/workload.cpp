#include "workload.hpp"

#include <algorithm>

#include "instruments.hpp"
#include "median.hpp"
#include "preparation.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"
#include "worst_ratio.hpp"

namespace shoal::bench {
namespace {

// The batch that is so many batches into each part of the arena.
Batch placed(Batch batch, Arena& arena, std::int64_t turn) {
  const generator::Problem& problem = batch.problem;
  const auto place = [turn](Matrices& m, const void* first) {
    m = m.at(static_cast<const std::byte*>(first) + turn * m.bytes());
  };
  const std::byte* random = arena.random(problem.type);
  place(batch.original, needs_dominance(problem) ? arena.dominant.data() : random);
  place(batch.a, problem.multiplies() ? random
                 : problem.factors()  ? arena.work.data()
                                      : arena.factors.data());
  place(batch.b, random + arena.operand_bytes);
  place(batch.x, arena.work.data() + arena.operand_bytes);
  place(batch.tau, arena.pivots.data());
  place(batch.real, arena.reals.data());
  batch.pivots = arena.pivots.data() + turn * batch.count * problem.n;
  batch.info = arena.info.data() + turn * batch.count;
  batch.a.pointers = arena.pointers.data() + turn * batch.count;
  batch.b.pointers = batch.a.pointers + arena.max_batch;
  batch.x.pointers = batch.b.pointers + arena.max_batch;
  batch.tau.pointers = batch.x.pointers + arena.max_batch;
  return batch;
}

}  // namespace

Workload::Workload(const Engine& engine, Arena& arena, const generator::Problem& problem,
                   std::optional<std::int64_t> batch, int repeats)
    : arena_(arena), repeats_(repeats) {
  const std::int64_t room = arena.room_for(problem);
  // Whole tiles of systems keep an interleaved operand's rows aligned, as its users do.
  const std::int64_t count = batch.value_or(room < 256 ? room : room / 256 * 256);
  const Batch shapes = Batch::unplaced(problem, count, &arena.backend);
  if (shapes.a.rows * shapes.a.columns * shapes.x.rows * shapes.x.columns == 0)
    refuse("'{}' is empty", generator::to_text(problem));
  if (count < 1 || count > room)
    refuse("'{}' has room for batches of 1 to {}", generator::to_text(problem), room);

  const std::size_t largest = std::max({shapes.a.bytes(), shapes.b.bytes(), shapes.x.bytes()});
  const auto copies = static_cast<std::int64_t>(arena.operand_bytes / largest);
  for (std::int64_t turn = 0; turn < std::min<std::int64_t>({room / count, copies, repeats + 1}); ++turn) {
    const Batch& added = batches_.emplace_back(placed(shapes, arena, turn));
    if (needs_dominance(problem))
      make_dominant(engine, added.original, arena.random(problem.type) + turn * added.a.bytes());
    make_factors(engine, added);
    for (const Matrices& m : {added.a, added.b, added.x}) {
      if (m.layout.kind() == Layout::Kind::pointers) m.point_at_systems();
    }
  }
}

void Workload::make_pointers() const {
  for (const Batch& batch : batches_) {
    batch.a.point_at_systems();
    if (batch.problem.result() != generator::Result::factors) batch.x.point_at_systems();
    if (batch.tau.bytes() > 0) batch.tau.point_at_systems();
  }
}

void Workload::restore() const {
  const Batch& first = batches_.front();
  if (first.problem.factors())
    Instruments(arena_.backend).copy(first.a.data, first.original.data, first.a.bytes() * batches_.size());
  if (first.problem.result() != generator::Result::factors)
    Instruments(arena_.backend).copy(first.x.data, first.b.data, first.x.bytes() * batches_.size());
}

// So that the last solver's answer cannot pass for the next one's.
void Workload::wipe() const {
  restore();
  const Batch& first = batches_.front();
  if (first.problem.writes_factors() && first.problem.has_pivots())
    arena_.backend.zero(first.pivots, batches_.size() * first.count * first.problem.n, {});
  for (const Matrices& m : {first.tau, first.real}) {
    const std::size_t words = batches_.size() * m.bytes() / sizeof(std::int32_t);
    if (words > 0) arena_.backend.zero(reinterpret_cast<std::int32_t*>(m.data), words, {});
  }
}

Workload::Timing Workload::time(const std::function<void(const Batch&)>& solver, bool in_place) const {
  const int turns = static_cast<int>(batches_.size());
  const bool overwrites = in_place || batches_.front().problem.writes_factors();
  const double seconds = median_seconds(
      arena_.backend, repeats_,
      [&](int repeat) {
        if (repeat == 0) wipe();
        if (repeat > 0 && overwrites && repeat % turns == 0) restore();
        // Pushes small batches out of the L2 cache, and gives the host time to queue their runs.
        if (repeat % turns == 0 && turns > 1) {
          std::byte* unused = batches_.front().problem.factors() ? arena_.factors.data() : arena_.work.data();
          for (int i = 0; i < 4; ++i)
            Instruments(arena_.backend).copy(unused, arena_.random(Type::f32), arena_.operand_bytes);
        }
      },
      [&](int repeat) { solver(batches_[repeat % turns]); });
  return {seconds, worst_ratio(batches_[repeats_ % turns], in_place ? Promise::common : Promise::shoal)};
}

}  // namespace shoal::bench
