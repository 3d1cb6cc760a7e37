#include "batch.hpp"

#include "instruments.hpp"
#include "plan/roles.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::bench {
namespace {

using Kind = Layout::Kind;
using generator::Problem;
using generator::Slot;

// For any slot but the pivots'.
Matrices Batch::*holder_of(Slot slot, const Problem& problem) {
  switch (slot) {
    case Slot::a: return &Batch::a;
    case Slot::b: return &Batch::b;
    case Slot::x: return problem.multiplies() ? &Batch::b : &Batch::x;
    case Slot::tau: return &Batch::tau;
    case Slot::logarithm:
    case Slot::rcond: return &Batch::real;
    default: return &Batch::x;
  }
}

std::int64_t entries_moved(const generator::Shape& shape, const Problem& problem) {
  std::int64_t entries = shape.rows * shape.columns;
  if (shape.slot != Slot::a) return entries;
  if (problem.family() == generator::Family::triangle || problem.family() == generator::Family::cholesky)
    entries = problem.n * (problem.n + (problem.diagonal == Diagonal::unit ? -1 : 1)) / 2;
  const bool is_its_own_factor = problem.factors_by_lu() && problem.n == 1;
  return shape.written && !is_its_own_factor ? 2 * entries : entries;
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
    Instruments(*m.backend).gather(stored.data(), data + k, sizeof(T), m.batch * sizeof(T), stored.size());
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

}  // namespace

std::int64_t Matrices::extent() const { return ld() * (layout.kind() == Kind::row_major ? rows : columns); }

std::size_t Matrices::bytes() const {
  return (shared() ? 1 : batch) * extent() * generator::element_bytes(type);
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

void Matrices::point_at_systems() const {
  std::vector<void*> systems(batch);
  const std::int64_t step = shared() ? 0 : extent() * generator::element_bytes(type);
  for (std::int64_t k = 0; k < batch; ++k) systems[k] = data + k * step;
  backend->upload(pointers, systems.data(), systems.size() * sizeof(void*), {});
}

Batch Batch::unplaced(const Problem& problem, std::int64_t count, const detail::Backend* backend) {
  if (problem.forms_matrix() || problem.masked || problem.mixed) {
    refuse(
        "'{}' has no data to be timed on. Shifted, masked and mixed plans follow the plain problem's tuning",
        generator::abbreviated(generator::to_text(problem)));
  }
  const Matrices nominal{
      .backend = backend, .type = problem.type, .rows = problem.n, .columns = 1, .batch = count};
  Batch batch{.problem = problem, .count = count, .b = nominal, .x = nominal};
  for (const generator::Shape& shape : generator::operands_of(problem)) {
    if (shape.slot == Slot::pivots) continue;
    batch.*holder_of(shape.slot, problem) = {.backend = backend,
                                             .type = generator::type_of(shape.slot, problem),
                                             .layout = shape.layout,
                                             .rows = shape.rows,
                                             .columns = shape.columns,
                                             .batch = count};
  }
  batch.original = batch.a;
  return batch;
}

Arguments Batch::arguments() const {
  Arguments arguments{.batch = count, .info = problem.has_info() ? info : nullptr};
  for (const detail::Role& role : detail::roles_of(problem)) {
    arguments.*role.member =
        role.slot == Slot::pivots ? pivots : (this->*holder_of(role.slot, problem)).operand();
  }
  return arguments;
}

Batch Batch::part(std::int64_t first, std::int64_t systems) const {
  Batch part = *this;
  part.count = systems;
  for (Matrices* m : {&part.a, &part.b, &part.x, &part.tau, &part.real}) {
    if (m->layout.kind() == Kind::interleaved) refuse("an interleaved batch cannot be run in parts");
    if (!m->shared()) m->data += first * m->extent() * generator::element_bytes(m->type);
    if (m->pointers != nullptr) m->pointers += first;
  }
  if (!a.shared()) part.pivots += first * problem.n;
  part.info += first;
  return part;
}

double Batch::bytes_per_system() const {
  double bytes = problem.has_info() ? sizeof(std::int32_t) : 0;
  for (const generator::Shape& shape : generator::operands_of(problem)) {
    const Type type = generator::type_of(shape.slot, problem);
    const int entry = shape.slot == Slot::pivots ? int{sizeof(std::int32_t)} : generator::element_bytes(type);
    const auto moved = static_cast<double>(entries_moved(shape, problem) * entry);
    bytes += shape.layout.kind() == Kind::shared ? moved / static_cast<double>(count) : moved;
    if (shape.layout.kind() == Kind::pointers) bytes += sizeof(void*);
  }
  return bytes;
}

}  // namespace shoal::bench
