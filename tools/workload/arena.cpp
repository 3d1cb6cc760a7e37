#include "arena.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "base/arguments.cuh"
#include "batch.hpp"
#include "instruments.hpp"
#include "median.hpp"
#include "plan/engine_access.hpp"
#include "plan/engine_state.hpp"

namespace shoal::bench {
namespace {

// Each system also needs an entry of info and some pointers, which would dwarf a tiny one.
constexpr std::int64_t least_system_bytes = 32;

// `work` has this many times operand_bytes, and what aligning three arrays for each operand can waste.
constexpr std::size_t work_shares = 7;
constexpr std::size_t work_slack = 3 * Arena::alignment * device::max_operands;

// Their period is a prime, and longer than any matrix, so that no stride gives a system the same entry twice.
Buffer<double> random_buffer(const Engine& engine, const Arena& arena) {
  constexpr std::size_t period = 1'048'573;
  Buffer<double> buffer(engine, 2 * arena.operand_bytes / sizeof(double));
  std::mt19937_64 generator(1);
  std::vector<double> values(std::min(period, buffer.size()));
  std::ranges::generate(
      values, [&] { return static_cast<double>(static_cast<std::int64_t>(generator())) * 0x1p-63; });
  buffer.upload(values);
  repeat(arena.backend, buffer.data(), values.size() * sizeof(double), buffer.size() * sizeof(double));
  return buffer;
}

}  // namespace

Arena::Arena(const Engine& engine, std::size_t bytes_an_operand)
    : backend(*detail::EngineAccess::state(engine).backend()),
      operand_bytes((bytes_an_operand + alignment - 1) / alignment * alignment),
      max_batch(static_cast<std::int64_t>(operand_bytes) / least_system_bytes),
      work(engine, work_shares * operand_bytes + work_slack),
      info(engine, max_batch),
      random_(random_buffer(engine, *this)),
      spare_(engine, operand_bytes) {}

double Arena::bytes_for(const generator::Problem& problem, std::int64_t batch) {
  const auto systems = static_cast<double>(batch);
  const Batch shapes = Batch::unplaced(problem, batch);
  double largest = systems * static_cast<double>(shapes.lines * least_system_bytes);
  double total = 0;
  for (const Matrices& m : shapes.operands) {
    const double bytes =
        (m.shared() ? 1 : systems) * static_cast<double>(m.extent()) * generator::element_bytes(m.element);
    largest = std::max(largest, bytes);
    total += (m.is_input() ? 2 : 1) * bytes + systems * sizeof(void*);
  }
  return std::max(largest, std::ceil(total / work_shares));
}

std::int64_t Arena::room_for(const generator::Problem& problem) const {
  std::int64_t fits = 0;
  for (auto step = static_cast<std::int64_t>(std::bit_floor(operand_bytes)); step > 0; step /= 2) {
    if (bytes_for(problem, fits + step) <= static_cast<double>(operand_bytes)) fits += step;
  }
  return fits;
}

double Arena::copy_bandwidth() {
  const double seconds = median_seconds(
      backend, 21, [](int) {},
      [&](int) { Instruments(backend).copy(work.data(), random(), 2 * operand_bytes); });
  return 4 * static_cast<double>(operand_bytes) / seconds;
}

void Arena::flush() {
  for (int i = 0; i < 4; ++i) Instruments(backend).copy(spare_.data(), random(), operand_bytes);
}

}  // namespace shoal::bench
