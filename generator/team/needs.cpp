#include "team/needs.hpp"

#include <algorithm>
#include <utility>

#include "emit/spelling.hpp"

namespace shoal::generator {

TeamNeeds::TeamNeeds(const Dense& dense, std::string file) : Dense(dense), header(std::move(file)) {
  while ((thread_limit + 1) * (thread_limit + 1) * bytes() <= thread_bytes) ++thread_limit;
}

int TeamNeeds::data_registers(int lanes) const {
  return (entries(lanes) + (solves() ? slots(lanes) * rhs_width() : 0)) * bytes() / 4;
}

bool TeamNeeds::lanes_coalesce() const {
  return !interleaved() && (a.kind() == Layout::Kind::row_major) == (op != Op::none);
}

bool TeamNeeds::quick_in_thread() const {
  // One thread would gather its permuted b from as many lines as it has rows.
  if (!has_info() && interleaved() && n > 4) return false;
  // A panel that passes by stored factors needs as much again for the diagonal, the rows' origins and
  // addresses.
  return data_registers(1) <= (many_rhs() || !has_info() ? thread_room * 2 / 3 : thread_room);
}

bool TeamNeeds::beats_tensor_cores(const Target& target, int last_order) const {
  // A block reads one system at a time, which would waste most of each interleaved sector.
  if (!target.has_fp64_tensor_cores() || real_bytes(type) != 8 || any_interleaved()) return true;
  // They gain most on many columns.
  return n <= (shares_matrix() ? 12 : last_order);
}

bool TeamNeeds::stages_matrix(int lanes) const {
  if (shares_matrix() || streams) return false;
  if (assembles(problem) && solves() && !writes_factors()) return false;
  if (interleaved()) return lanes > 4 || (lanes > 1 && writes_factors());
  if (lanes == 1) return stages_in_thread();
  return !lanes_coalesce() || stages_in_lanes(lanes);
}

// The L1 cache merges a thread's reads of a tiny matrix, but nothing merges its writes.
bool TeamNeeds::stages_in_thread() const {
  return rows > 1 && (writes_factors() || rows > 3 || matrix_bytes() > 72);
}

// A team that needs no tile to work in leaves room for more warps without one.
bool TeamNeeds::stages_in_lanes(int lanes) const {
  return lanes <= 4 && matrix_bytes() <= (writes_factors() ? 2048 : 900);
}

// Small blocks wait for fewer copies at their barriers, and pack shared memory more tightly.
int TeamNeeds::usual_threads(int lanes) const { return lanes == 1 || has_info() ? 32 : 64; }

SubstitutionNeeds::SubstitutionNeeds(const Dense& dense, std::string file)
    : TeamNeeds(dense, std::move(file)) {
  lanes_limit = 128;
  // A tile of interleaved factors would leave room for too few warps.
  streams = n > (interleaved() && !takes_rhs_in_turn() && matrix_bytes() > 4608 ? 16 : 32);
  constants += constant("bool streams", streams);
}

int SubstitutionNeeds::entries(int lanes) const { return slots(lanes) * (streams ? chunk(lanes) : n); }

bool SubstitutionNeeds::lanes_suffice(int lanes) const {
  const int registers = data_registers(lanes);
  // The teams of a warp should fill an interleaved sector between them.
  if (streams) return interleaved() && lanes >= 8 && registers <= 128;
  return interleaved() ? slots(lanes) <= 4 && registers <= 136 : slots(lanes) <= 2 && registers <= 112;
}

bool SubstitutionNeeds::beats_block(const Target& target) const {
  // A team streams stored factors well only if it reads them once.
  if (streams) return !takes_rhs_in_turn();
  return beats_tensor_cores(target, !many_rhs() ? 32 : is_complex(type) ? 11 : 16);
}

void SubstitutionNeeds::refine(TeamConfig& config) const {
  if (streams) config.steps_per_loop = chunk(config.lanes);
}

int SubstitutionNeeds::chunk(int lanes) const {
  const int column = slots(lanes) * bytes();
  return std::min(lanes, column <= 32 ? 8 : column <= 64 ? 4 : 2);
}

}  // namespace shoal::generator
