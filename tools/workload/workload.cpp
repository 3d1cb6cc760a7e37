#include "workload.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "engine_state.hpp"
#include "refuse.hpp"
#include "roles.hpp"
#include "text.hpp"
#include "worst_ratio.hpp"

namespace shoal::bench {
namespace {

using Kind = Layout::Kind;
using generator::Problem;

// Each system also needs an entry of info and three pointers, which would dwarf a tiny one.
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
    arena.backend.copy(buffer.data() + done, buffer.data(),
                       std::min(done, buffer.size() - done) * sizeof(Real));
  return buffer;
}

// After one run to warm up.
double median_seconds(const detail::Backend& backend, int repeats, const std::function<void(int)>& prepare,
                      const std::function<void(int)>& work) {
  std::vector<double> seconds = backend.time(repeats + 1, prepare, work);
  std::sort(seconds.begin() + 1, seconds.end());
  return seconds[1 + repeats / 2];
}

// A, the other input and the output, in no place yet. Getrf has only the first, and the others are nominal.
std::array<Matrices, 3> shapes_of(const Problem& problem) {
  std::array<Matrices, 3> shapes;
  shapes.fill({.type = problem.type, .layout = {}, .rows = problem.n, .columns = 1});
  std::size_t next = 0;
  for (const generator::Shape& shape : generator::operands_of(problem)) {
    if (shape.slot == generator::Slot::pivots) continue;
    shapes[next++] = {
        .type = problem.type, .layout = shape.layout, .rows = shape.rows, .columns = shape.columns};
  }
  return shapes;
}

// The largest batch that the arena holds.
std::int64_t room_in(const Arena& arena, const Problem& problem) {
  const auto elements =
      static_cast<std::int64_t>(arena.operand_bytes / generator::element_bytes(problem.type));
  std::int64_t room = arena.max_batch;
  for (const Matrices& m : shapes_of(problem)) {
    if (m.extent() > (m.layout.kind() == Kind::shared ? elements : 0))
      room = std::min(room, elements / m.extent());
  }
  return room;
}

void point_at_systems(const Matrices& m) {
  std::vector<void*> pointers(m.batch);
  const std::int64_t step =
      m.layout.kind() == Kind::shared ? 0 : m.extent() * generator::element_bytes(m.type);
  for (std::int64_t k = 0; k < m.batch; ++k) pointers[k] = m.data + k * step;
  m.backend->upload(m.pointers, pointers.data(), pointers.size() * sizeof(void*), {});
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
    m.backend->gather(stored.data(), data + k, sizeof(T), m.batch * sizeof(T), stored.size());
  } else {
    m.backend->download(stored.data(), data + (kind == Kind::shared ? 0 : k * m.extent()),
                        stored.size() * sizeof(T), {});
  }
  std::vector<std::complex<double>> packed;
  packed.reserve(m.rows * m.columns);
  const std::int64_t ld = m.ld();
  for (std::int64_t j = 0; j < m.columns; ++j) {
    for (std::int64_t i = 0; i < m.rows; ++i) {
      packed.emplace_back(stored[kind == Kind::row_major ? i * ld + j : j * ld + i]);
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

void prepare(const Engine& engine, const Problem& preparation, Batch batch) {
  batch.a.backend->copy(batch.a.data, batch.original.data, batch.a.bytes());
  const std::int64_t count = batch.a.layout.kind() == Kind::shared ? 1 : batch.count;
  const Plan plan = detail::EngineAccess::plan(engine, preparation);
  if (preparation.factors()) {
    batch.a.layout = preparation.a;
    plan.run({.batch = count, .a = batch.a.operand(), .pivots = batch.pivots});
  } else {
    batch.a.layout = preparation.c;
    plan.run({.batch = count, .c = batch.a.operand(), .beta = 1 / static_cast<double>(preparation.n)});
  }
}

}  // namespace

std::optional<Problem> preparation_for(const Problem& problem) {
  if (problem.factors() || problem.multiplies()) return std::nullopt;
  const bool by_columns = problem.a.kind() == Kind::shared || problem.a.kind() == Kind::pointers;
  const Layout layout = by_columns ? Layout::column_major(problem.a.ld()) : problem.a;
  if (problem.diagonal == Diagonal::unit)
    return generator::make_problem(Gemm{.type = problem.type, .n = problem.n, .k = 0, .c = layout});
  return generator::make_problem(Getrf{.type = problem.type, .n = problem.n, .a = layout});
}

Arena::Arena(const Engine& engine, std::size_t bytes_an_operand)
    : backend(*detail::EngineAccess::state(engine).backend()),
      operand_bytes((bytes_an_operand + 255) / 256 * 256),
      max_batch(static_cast<std::int64_t>(operand_bytes) / least_system_bytes),
      work(engine, 2 * operand_bytes),
      factors(engine, operand_bytes),
      pivots(engine, operand_bytes / sizeof(float)),
      info(engine, max_batch),
      pointers(engine, 3 * max_batch),
      floats_(random_buffer<float>(engine, *this)),
      doubles_(random_buffer<double>(engine, *this)) {}

double Arena::bytes_for(const Problem& problem, std::int64_t batch) {
  const auto systems = static_cast<double>(batch);
  double bytes = systems * least_system_bytes;
  for (const Matrices& m : shapes_of(problem)) {
    const double one = static_cast<double>(m.extent()) * generator::element_bytes(m.type);
    bytes = std::max(bytes, m.layout.kind() == Kind::shared ? one : systems * one);
  }
  return bytes;
}

const std::byte* Arena::random(Type type) const {
  return generator::real_bytes(type) == sizeof(float) ? reinterpret_cast<const std::byte*>(floats_.data())
                                                      : reinterpret_cast<const std::byte*>(doubles_.data());
}

double Arena::copy_bandwidth() {
  const double seconds = median_seconds(
      backend, 21, [](int) {}, [&](int) { backend.copy(work.data(), doubles_.data(), work.size()); });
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
  Arguments arguments{.batch = count, .info = problem.factors() ? info : nullptr};
  const std::array matrices{&a, &b, &x};
  std::size_t next = 0;
  for (const detail::Role& role : detail::roles_of(problem))
    arguments.*role.member = role.slot == generator::Slot::pivots ? pivots : matrices[next++]->operand();
  return arguments;
}

Batch Batch::part(std::int64_t first, std::int64_t systems) const {
  Batch part = *this;
  part.count = systems;
  for (Matrices* m : {&part.a, &part.b, &part.x}) {
    if (m->layout.kind() == Kind::interleaved) refuse("an interleaved batch cannot be run in parts");
    if (m->layout.kind() != Kind::shared) m->data += first * m->extent() * generator::element_bytes(m->type);
    m->pointers += first;
  }
  if (!generator::shares_matrix(problem)) part.pivots += first * problem.n;
  part.info += first;
  return part;
}

Workload::Workload(const Engine& engine, Arena& arena, const Problem& problem,
                   std::optional<std::int64_t> batch, int repeats)
    : arena_(arena), repeats_(repeats) {
  auto [a, b, x] = shapes_of(problem);
  if (a.rows * a.columns * x.rows * x.columns == 0) refuse("'{}' is empty", generator::to_text(problem));
  a.backend = b.backend = x.backend = &arena.backend;
  const std::int64_t room = room_in(arena, problem);
  // Whole tiles of systems keep an interleaved operand's rows aligned, as its users do.
  const std::int64_t count = a.batch = b.batch = x.batch =
      batch.value_or(room < 256 ? room : room / 256 * 256);
  if (count < 1 || count > room)
    refuse("'{}' has room for batches of 1 to {}", generator::to_text(problem), room);

  const std::byte* random = arena.random(problem.type);
  const std::byte* matrices = problem.multiplies() ? random
                              : problem.factors()  ? arena.work.data()
                                                   : arena.factors.data();
  const auto copies =
      static_cast<std::int64_t>(arena.operand_bytes / std::max({a.bytes(), b.bytes(), x.bytes()}));
  for (std::int64_t turn = 0; turn < std::min<std::int64_t>({room / count, copies, repeats + 1}); ++turn) {
    a.pointers = arena.pointers.data() + turn * count;
    b.pointers = a.pointers + arena.max_batch;
    x.pointers = b.pointers + arena.max_batch;
    batches_.push_back({.problem = problem,
                        .count = count,
                        .original = a.at(random + turn * a.bytes()),
                        .a = a.at(matrices + turn * a.bytes()),
                        .b = b.at(random + arena.operand_bytes + turn * b.bytes()),
                        .x = x.at(arena.work.data() + arena.operand_bytes + turn * x.bytes()),
                        .pivots = arena.pivots.data() + turn * count * problem.n,
                        .info = arena.info.data() + turn * count});
    const Batch& added = batches_.back();
    if (const auto preparation = preparation_for(problem)) prepare(engine, *preparation, added);
    for (const Matrices& m : {added.a, added.b, added.x}) {
      if (m.layout.kind() == Kind::pointers) point_at_systems(m);
    }
  }
}

void Workload::make_pointers() const {
  for (const Batch& batch : batches_) {
    for (const Matrices& m : {batch.a, batch.b, batch.x}) point_at_systems(m);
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
  if (problem.operation == generator::Operation::trsm) {
    const std::int64_t read = problem.n * (problem.n + (problem.diagonal == Diagonal::unit ? -1 : 1)) / 2;
    bytes = moved({.layout = problem.a, .rows = read, .columns = 1}, element, 1);
  }
  if (problem.operation != generator::Operation::getrf)
    bytes += moved(batch.b, element, 1) + moved(batch.x, element, 1);
  if (problem.has_pivots()) {
    bytes += moved({.layout = generator::pivot_layout(problem), .rows = problem.n, .columns = 1},
                   sizeof(std::int32_t), 1);
  }
  return bytes + (problem.factors() ? sizeof(std::int32_t) : 0);
}

void Workload::restore() const {
  const Batch& first = batches_.front();
  if (first.problem.factors())
    arena_.backend.copy(first.a.data, first.original.data, first.a.bytes() * batches_.size());
  if (first.problem.operation != generator::Operation::getrf)
    arena_.backend.copy(first.x.data, first.b.data, first.x.bytes() * batches_.size());
}

// So that the last solver's answer cannot pass for the next one's.
void Workload::wipe() const {
  restore();
  const Batch& first = batches_.front();
  if (first.problem.writes_factors())
    arena_.backend.zero(first.pivots, batches_.size() * first.count * first.problem.n, {});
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
            arena_.backend.copy(unused, arena_.random(Type::f32), arena_.operand_bytes);
        }
      },
      [&](int repeat) { solver(batches_[repeat % turns]); });
  return {seconds, worst_ratio(batches_[repeats_ % turns])};
}

}  // namespace shoal::bench
