#include "batch.hpp"

#include <algorithm>

#include "elements.hpp"
#include "instruments.hpp"
#include "problem/text.hpp"
#include "reference.hpp"
#include "refuse.hpp"

namespace shoal::bench {
namespace {

using Kind = Layout::Kind;

// Among the elements of one system.
std::int64_t place_of(const Matrices& m, std::int64_t i, std::int64_t j) {
  return m.layout.kind() == Kind::row_major ? i * m.ld() + j : j * m.ld() + i;
}

std::int64_t entries_moved(const generator::Problem& problem, const Matrices& m) {
  const reference::Portion part = reference::part_of(problem, m.name);
  std::int64_t entries = 0;
  for (std::int64_t j = 0; j < m.columns; ++j) {
    const std::int64_t above = std::min(j, m.rows);
    const std::int64_t below = std::max<std::int64_t>(m.rows - j - 1, 0);
    entries += (part.above ? above : 0) + (part.below ? below : 0) + (part.diagonal && j < m.rows ? 1 : 0);
  }
  return m.is_input() && m.written && reference::reference_of(problem).rewrites(problem) ? 2 * entries
                                                                                         : entries;
}

}  // namespace

void repeat(const detail::Backend& backend, void* data, std::size_t period, std::size_t bytes) {
  for (std::size_t done = period; done < bytes; done *= 2)
    Instruments(backend).copy(static_cast<std::byte*>(data) + done, data, std::min(done, bytes - done));
}

std::int64_t Matrices::ld() const { return reference::ld_in_memory(layout, rows, columns); }

std::int64_t Matrices::extent() const { return ld() * (layout.kind() == Kind::row_major ? rows : columns); }

Operand Matrices::operand() const {
  const bool indirect = layout.kind() == Kind::pointers;
  return reference::operand_at(element, indirect ? static_cast<void*>(pointers) : data,
                               {.indirect = indirect, .ld = reference::ld_at_launch(layout, rows, columns)});
}

reference::Matrix Matrices::download(std::int64_t k) const {
  const std::size_t size = generator::element_bytes(element);
  std::vector<std::byte> stored(system_bytes());
  if (layout.kind() == Kind::interleaved) {
    Instruments(*backend).gather(stored.data(), data + k * size, size, batch * size, extent());
  } else {
    backend->download(stored.data(), data + (shared() ? 0 : k * stored.size()), stored.size(), {});
  }
  reference::Matrix matrix(rows, columns);
  for (std::int64_t j = 0; j < columns; ++j) {
    for (std::int64_t i = 0; i < rows; ++i)
      matrix(i, j) = reference::read_element(element, &stored[place_of(*this, i, j) * size]);
  }
  return matrix;
}

// Copies on the device are far quicker than sending every system. An interleaved operand has a run of memory
// for each entry, and any other is one run.
void Matrices::fill(std::span<const reference::Matrix> matrices) const {
  const std::size_t size = generator::element_bytes(element);
  const std::int64_t period = shared() ? 1 : std::min(std::ssize(matrices), batch);
  const bool interleaved = layout.kind() == Kind::interleaved;
  std::vector<std::byte> stored(period * system_bytes());
  for (std::int64_t k = 0; k < period; ++k) {
    for (std::int64_t j = 0; j < columns; ++j) {
      for (std::int64_t i = 0; i < rows; ++i) {
        const std::int64_t place = place_of(*this, i, j);
        reference::write_element(element, matrices[k](i, j),
                                 &stored[(interleaved ? place * period + k : k * extent() + place) * size]);
      }
    }
  }
  const std::size_t runs = interleaved ? extent() : 1;
  const std::size_t sent = stored.size() / runs;
  const std::size_t whole = bytes() / runs;
  for (std::size_t run = 0; run < runs; ++run) {
    backend->upload(data + run * whole, &stored[run * sent], sent, {});
    repeat(*backend, data + run * whole, sent, whole);
  }
}

void Matrices::point_at_systems() const {
  std::vector<void*> systems(batch);
  const std::size_t step = shared() ? 0 : system_bytes();
  for (std::int64_t k = 0; k < batch; ++k) systems[k] = data + k * step;
  backend->upload(pointers, systems.data(), systems.size() * sizeof(void*), {});
}

Batch Batch::unplaced(const generator::Problem& problem, std::int64_t count, const detail::Backend* backend) {
  if (forms_matrix(problem) || problem[generator::field::masked] || problem[generator::field::mixed]) {
    refuse(
        "'{}' has no data to be timed on. Shifted, masked and mixed plans follow the plain problem's tuning",
        generator::abbreviated(generator::to_text(problem)));
  }
  const generator::Signature signature = signature_of(problem);
  Batch batch{.problem = problem, .count = count, .has_info = signature.info, .lines = signature.lines};
  for (const generator::Shape& shape : signature.operands) {
    if (!shape.optional || shape.written) batch.operands.push_back({shape, backend, count});
  }
  return batch;
}

const Matrices* Batch::find(std::string_view name) const {
  const auto found = std::ranges::find(operands, name, &Matrices::name);
  return found == operands.end() ? nullptr : &*found;
}

const Matrices& Batch::operator[](std::string_view name) const {
  const Matrices* found = find(name);
  if (found == nullptr) refuse("'{}' has no operand {}", generator::to_text(problem), name);
  return *found;
}

Arguments Batch::arguments() const {
  Arguments arguments{.batch = count, .info = has_info ? info : nullptr};
  for (const Matrices& m : operands) reference::operand_named(arguments, m.name) = m.operand();
  return arguments;
}

Batch Batch::part(std::int64_t first, std::int64_t systems) const {
  Batch part = *this;
  part.count = systems;
  for (Matrices& m : part.operands) {
    if (m.layout.kind() == Kind::interleaved) refuse("an interleaved batch cannot be run in parts");
    if (!m.shared()) m.data += first * m.system_bytes();
    m.pointers += first;
    m.batch = systems;
  }
  part.info += first * lines;
  return part;
}

double Batch::bytes_per_system() const {
  double bytes = has_info ? static_cast<double>(lines * sizeof(std::int32_t)) : 0;
  for (const Matrices& m : operands) {
    const auto moved = static_cast<double>(entries_moved(problem, m) * generator::element_bytes(m.element));
    bytes += m.shared() ? moved / static_cast<double>(count) : moved;
    if (m.layout.kind() == Kind::pointers) bytes += sizeof(void*);
  }
  return bytes;
}

}  // namespace shoal::bench
