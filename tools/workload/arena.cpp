#include "arena.hpp"

#include <algorithm>
#include <random>

#include "batch.hpp"
#include "instruments.hpp"
#include "median.hpp"
#include "plan/engine_state.hpp"

namespace shoal::bench {
namespace {

// Each system also needs an entry of info and four pointers, which would dwarf a tiny one.
constexpr std::int64_t least_system_bytes = 32;

// Copies on the device are far quicker than drawing every number. Their period is a prime, and longer than
// any matrix, so that no stride gives a system the same entry twice.
template <class Real>
Buffer<Real> random_buffer(const Engine& engine, const Arena& arena) {
  constexpr std::size_t period = 1'048'573;
  Buffer<Real> buffer(engine, 2 * arena.operand_bytes / sizeof(Real));
  std::mt19937_64 generator(1);
  std::vector<Real> values(std::min(period, buffer.size()));
  std::ranges::generate(values,
                        [&] { return static_cast<Real>(static_cast<std::int64_t>(generator()) * 0x1p-63); });
  buffer.upload(values);
  for (std::size_t done = values.size(); done < buffer.size(); done *= 2)
    Instruments(arena.backend)
        .copy(buffer.data() + done, buffer.data(), std::min(done, buffer.size() - done) * sizeof(Real));
  return buffer;
}

}  // namespace

Arena::Arena(const Engine& engine, std::size_t bytes_an_operand)
    : backend(*detail::EngineAccess::state(engine).backend()),
      operand_bytes((bytes_an_operand + 255) / 256 * 256),
      max_batch(static_cast<std::int64_t>(operand_bytes) / least_system_bytes),
      work(engine, 2 * operand_bytes),
      factors(engine, operand_bytes),
      dominant(engine, operand_bytes),
      pivots(engine, operand_bytes / sizeof(float)),
      reals(engine, max_batch),
      info(engine, max_batch),
      pointers(engine, 4 * max_batch),
      floats_(random_buffer<float>(engine, *this)),
      doubles_(random_buffer<double>(engine, *this)) {}

double Arena::bytes_for(const generator::Problem& problem, std::int64_t batch) {
  const auto systems = static_cast<double>(batch);
  const Batch shapes = Batch::unplaced(problem, batch);
  double bytes = systems * least_system_bytes;
  for (const Matrices& m : {shapes.a, shapes.b, shapes.x}) {
    const double one = static_cast<double>(m.extent()) * generator::element_bytes(m.type);
    bytes = std::max(bytes, m.shared() ? one : systems * one);
  }
  return bytes;
}

std::int64_t Arena::room_for(const generator::Problem& problem) const {
  const auto elements = static_cast<std::int64_t>(operand_bytes / generator::element_bytes(problem.type));
  const Batch shapes = Batch::unplaced(problem, 1);
  std::int64_t room = max_batch;
  for (const Matrices& m : {shapes.a, shapes.b, shapes.x}) {
    if (m.extent() > (m.shared() ? elements : 0)) room = std::min(room, elements / m.extent());
  }
  return room;
}

const std::byte* Arena::random(Type type) const {
  return generator::real_bytes(type) == sizeof(float) ? reinterpret_cast<const std::byte*>(floats_.data())
                                                      : reinterpret_cast<const std::byte*>(doubles_.data());
}

double Arena::copy_bandwidth() {
  const double seconds = median_seconds(
      backend, 21, [](int) {},
      [&](int) { Instruments(backend).copy(work.data(), doubles_.data(), work.size()); });
  return 2 * static_cast<double>(work.size()) / seconds;
}

}  // namespace shoal::bench
