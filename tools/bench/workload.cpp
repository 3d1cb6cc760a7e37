#include "workload.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "gpu.hpp"
#include "refuse.hpp"
#include "residual.hpp"
#include "text.hpp"

namespace shoal::bench {
namespace {

using Kind = Layout::Kind;
using generator::Problem;

template <class Real>
Buffer<Real> random_buffer(const Engine& engine) {
  std::mt19937_64 generator(1);
  std::vector<Real> values(2 * Arena::operand_bytes / sizeof(Real));
  // Far quicker than a distribution, for a billion bytes.
  std::ranges::generate(values,
                        [&] { return static_cast<Real>(static_cast<std::int64_t>(generator()) * 0x1p-63); });
  return {engine, values};
}

template <class T>
Operand typed(const Matrices& matrices) {
  if (matrices.layout.kind() == Kind::pointers) return reinterpret_cast<T**>(matrices.pointers);
  return reinterpret_cast<T*>(matrices.data);
}

template <class T>
std::vector<std::complex<double>> read_as(const Matrices& m, std::int64_t k) {
  const Kind kind = m.layout.kind();
  const T* data = reinterpret_cast<const T*>(m.data);
  std::vector<T> stored(m.extent());
  if (kind == Kind::interleaved) {
    check(cudaMemcpy2D(stored.data(), sizeof(T), data + k, m.batch * sizeof(T), sizeof(T), stored.size(),
                       cudaMemcpyDeviceToHost));
  } else {
    check(cudaMemcpy(stored.data(), data + (kind == Kind::shared ? 0 : k * m.extent()),
                     stored.size() * sizeof(T), cudaMemcpyDeviceToHost));
  }
  std::vector<std::complex<double>> packed;
  for (std::int64_t j = 0; j < m.columns; ++j) {
    for (std::int64_t i = 0; i < m.rows; ++i) {
      packed.emplace_back(stored[kind == Kind::row_major ? i * m.ld() + j : j * m.ld() + i]);
    }
  }
  return packed;
}

template <class Visit>
auto with_element(Type type, Visit visit) {
  if (type == Type::f32) return visit(float{});
  if (type == Type::f64) return visit(double{});
  if (type == Type::c64) return visit(std::complex<float>{});
  return visit(std::complex<double>{});
}

// Getrs is timed on real factors of the random matrices.
void factor(const Engine& engine, Batch batch) {
  const Problem& problem = batch.problem;
  copy_on_device(batch.a.data, batch.original.data, batch.a.bytes());
  const Kind kind = problem.a.kind();
  if (kind == Kind::shared || kind == Kind::pointers) batch.a.layout = Layout::column_major(problem.a.ld());
  engine.plan(Getrf{.type = problem.type, .n = problem.n, .a = batch.a.layout})
      .run({.batch = kind == Kind::shared ? 1 : batch.count, .a = batch.a.operand(), .pivots = batch.pivots});
}

}  // namespace

Arena::Arena(const Engine& engine)
    : work(engine, 2 * operand_bytes),
      factors(engine, operand_bytes),
      pivots(engine, operand_bytes / sizeof(float)),
      info(engine, max_batch),
      pointers(engine, 3 * max_batch),
      floats_(random_buffer<float>(engine)),
      doubles_(random_buffer<double>(engine)) {}

const std::byte* Arena::random(Type type) const {
  return generator::real_bytes(type) == sizeof(float) ? reinterpret_cast<const std::byte*>(floats_.data())
                                                      : reinterpret_cast<const std::byte*>(doubles_.data());
}

double Arena::copy_bandwidth() {
  const double seconds = median_seconds(
      21, [](int) {}, [&](int) { copy_on_device(work.data(), doubles_.data(), work.size()); });
  return 2 * static_cast<double>(work.size()) / seconds;
}

std::int64_t Matrices::extent() const { return ld() * (layout.kind() == Kind::row_major ? rows : columns); }

std::size_t Matrices::bytes() const {
  return (layout.kind() == Kind::shared ? 1 : batch) * extent() * generator::element_bytes(type);
}

Operand Matrices::operand() const {
  return with_element(type, [this]<class T>(T) { return typed<T>(*this); });
}

std::vector<std::complex<double>> Matrices::read(std::int64_t k) const {
  return with_element(type, [&]<class T>(T) { return read_as<T>(*this, k); });
}

Matrices Matrices::at(const std::byte* place) const {
  Matrices moved = *this;
  moved.data = const_cast<std::byte*>(place);
  return moved;
}

Arguments Batch::arguments() const {
  return {.batch = count,
          .a = a.operand(),
          .pivots = problem.has_pivots() ? pivots : nullptr,
          .b = problem.solves() ? b.operand() : nullptr,
          .x = problem.solves() ? x.operand() : nullptr,
          .info = problem.factors() ? info : nullptr};
}

Workload::Workload(const Engine& engine, Arena& arena, const Problem& problem,
                   std::optional<std::int64_t> batch, int repeats)
    : arena_(arena), repeats_(repeats) {
  if (problem.n == 0 || problem.nrhs == 0) refuse("'{}' is empty", generator::to_text(problem));
  Matrices a{.type = problem.type, .layout = problem.a, .rows = problem.n, .columns = problem.n};
  Matrices b{.type = problem.type, .layout = problem.b, .rows = problem.n, .columns = problem.nrhs};
  Matrices x = b;
  x.layout = problem.x;
  const std::int64_t elements = Arena::operand_bytes / generator::element_bytes(problem.type);
  const std::int64_t room =
      std::min(Arena::max_batch, elements / std::max({a.extent(), b.extent(), x.extent()}));
  // Whole tiles of systems keep an interleaved operand's rows aligned, as its users do.
  const std::int64_t count = a.batch = b.batch = x.batch =
      batch.value_or(room < 256 ? room : room / 256 * 256);
  if (count < 1 || count > room)
    refuse("'{}' has room for batches of 1 to {}", generator::to_text(problem), room);

  const std::byte* random = arena.random(problem.type);
  const std::byte* matrices = problem.factors() ? arena.work.data() : arena.factors.data();
  for (std::int64_t turn = 0; turn < std::min<std::int64_t>(room / count, repeats + 1); ++turn) {
    a.pointers = arena.pointers.data() + turn * count;
    b.pointers = a.pointers + Arena::max_batch;
    x.pointers = b.pointers + Arena::max_batch;
    batches_.push_back({.problem = problem,
                        .count = count,
                        .original = a.at(random + turn * a.bytes()),
                        .a = a.at(matrices + turn * a.bytes()),
                        .b = b.at(random + Arena::operand_bytes + turn * b.bytes()),
                        .x = x.at(arena.work.data() + Arena::operand_bytes + turn * x.bytes()),
                        .pivots = arena.pivots.data() + turn * count * problem.n,
                        .info = arena.info.data() + turn * count});
    if (!problem.factors()) factor(engine, batches_.back());
  }
  if (std::ranges::any_of(std::array{a, b, x},
                          [](const Matrices& m) { return m.layout.kind() == Kind::pointers; })) {
    make_pointers();
  }
}

void Workload::make_pointers() const {
  for (const Batch& batch : batches_) {
    for (const Matrices& m : {batch.a, batch.b, batch.x}) {
      std::vector<void*> pointers(batch.count);
      const std::int64_t step =
          m.layout.kind() == Kind::shared ? 0 : m.extent() * generator::element_bytes(m.type);
      for (std::int64_t k = 0; k < batch.count; ++k) pointers[k] = m.data + k * step;
      check(cudaMemcpy(m.pointers, pointers.data(), pointers.size() * sizeof(void*), cudaMemcpyHostToDevice));
    }
  }
}

double Workload::bytes_per_system() const {
  const Batch& batch = batches_.front();
  const Problem& problem = batch.problem;
  const auto moved = [&](const Matrices& m, int element_bytes, int times) {
    const double share = m.layout.kind() == Kind::shared ? 1 / static_cast<double>(batch.count) : 1;
    return share * static_cast<double>(times * m.rows * m.columns * element_bytes) +
           (m.layout.kind() == Kind::pointers ? sizeof(void*) : 0);
  };
  const int element = generator::element_bytes(problem.type);
  double bytes = moved(batch.a, element, problem.writes_factors() && problem.n > 1 ? 2 : 1);
  if (problem.solves()) bytes += moved(batch.b, element, 1) + moved(batch.x, element, 1);
  if (problem.has_pivots()) {
    bytes += moved({.layout = generator::pivot_layout(problem), .rows = problem.n, .columns = 1},
                   sizeof(std::int32_t), 1);
  }
  return bytes + (problem.factors() ? sizeof(std::int32_t) : 0);
}

void Workload::restore() const {
  const Batch& first = batches_.front();
  if (first.problem.factors())
    copy_on_device(first.a.data, first.original.data, first.a.bytes() * batches_.size());
  // Also wipes the last solver's answer.
  if (first.problem.solves()) copy_on_device(first.x.data, first.b.data, first.x.bytes() * batches_.size());
}

Workload::Timing Workload::time(const std::function<void(const Batch&)>& solver, bool in_place) const {
  const int turns = static_cast<int>(batches_.size());
  const bool overwrites = in_place || batches_.front().problem.writes_factors();
  const double seconds = median_seconds(
      repeats_,
      [&](int repeat) {
        if (repeat == 0 || (overwrites && repeat % turns == 0)) restore();
        // Pushes small batches out of the L2 cache, and gives the host time to queue their runs.
        if (repeat % turns == 0 && turns > 1) {
          std::byte* unused = batches_.front().problem.factors() ? arena_.factors.data() : arena_.work.data();
          for (int i = 0; i < 4; ++i) copy_on_device(unused, arena_.random(Type::f32), Arena::operand_bytes);
        }
      },
      [&](int repeat) { solver(batches_[repeat % turns]); });
  return {seconds, worst_ratio(batches_[repeats_ % turns])};
}

}  // namespace shoal::bench
