#include "qr/qr.hpp"

#include <algorithm>
#include <bit>

#include "emit/spelling.hpp"
#include "method/usual_methods.hpp"
#include "refuse.hpp"

namespace shoal::generator::qr {
namespace {

int steps_of(const Dense& dense) { return std::min(dense.rows, dense.n); }

bool forms_q(const Problem& problem) { return problem.has(mode) && problem[mode] != QrMode::r; }

Dense describe_explicit(const Problem& problem) {
  Dense dense(problem, Input::matrix, Result::other);
  const int inner = problem[mode] == QrMode::full ? dense.rows : steps_of(dense);
  if (forms_q(problem)) dense.outputs.push_back(matrix_shape(problem, q, dense.rows, inner, Use::written));
  dense.outputs.push_back(matrix_shape(problem, r, inner, dense.n, Use::written));
  const auto like_a = std::ranges::find_if(dense.outputs, [&](const Shape& shape) {
    return shape.rows == dense.rows && shape.columns == dense.n;
  });
  if (like_a != dense.outputs.end()) like_a->may_be = "a";
  dense.constants = constant("bool forms_q", forms_q(problem)) + constant("int inner", inner);
  return dense;
}

Dense describe(const Problem& problem) {
  if (problem.has(mode)) return describe_explicit(problem);
  Dense dense(problem, Input::matrix, problem.has(field::b) ? Result::solution : Result::factors);
  if (dense.writes_factors()) {
    Shape& taus =
        dense.beside_factors.emplace_back(matrix_shape(problem, tau, steps_of(dense), 1, Use::written));
    taus.optional = problem[discard];
    if (!problem.has(tau)) taus.field = nullptr;
  }
  dense.constants = constant("bool needs_tau", !problem[discard]);
  dense.spares_input = !problem[discard];
  return dense;
}

void check_gels(const Problem& problem) {
  if (problem[discard] && problem[field::keep_factors] && problem[field::nrhs] == 0)
    refuse("with nrhs=0 and keep_factors there is nothing to discard: leave out discard, or use geqrf");
  if (problem[field::m] < problem.n()) {
    refuse("m is {} and n is {}, but {} needs at least as many rows as columns", problem[field::m],
           problem.n(), problem.operation().name);
  }
}

void check_full(const Problem& problem) {
  if (problem[mode] == QrMode::full && problem.n() == 0 && problem[field::m] > 0)
    refuse("m is {} and n is 0, so qr has no matrix to make its q from", problem[field::m]);
}

// The columns of Q that are made together. Their sums overlap, and each reflector is fetched once for all.
int q_group(const Dense& dense, int slots) {
  if (!forms_q(dense.problem)) return 0;
  const int registers = slots * dense.bytes() / 4;
  return std::min(registers <= 8 ? 4 : registers <= 16 ? 2 : 1, static_cast<int>(dense.outputs[0].columns));
}

class Team final : public TeamNeeds {
 public:
  explicit Team(const Problem& given) : TeamNeeds(describe(given), "qr/team.cuh") {
    const int room = thread_bytes / bytes();
    // The right-hand sides of a tall matrix take as much room as the matrix.
    thread_limit = rows > 16 ? 0 : room / (rows + 1);
    lanes_limit = slots(32) > 4 ? 0 : std::min(32, room / std::max(1, slots(32)));
  }

  [[nodiscard]] bool lanes_suffice(int lanes) const override {
    return data_registers(lanes) <= (lanes == 2 ? 100 : 150);
  }

  [[nodiscard]] int entries(int lanes) const override { return slots(lanes) * (n + group(lanes)); }

  // The largest complex matrices are slow to compile even in panels.
  [[nodiscard]] bool beats_block(const Target& /*target*/) const override {
    return is_tall_factoring() || !is_complex(type) || data_registers(32) <= 112;
  }

  [[nodiscard]] bool stages_matrix(int lanes) const override {
    const auto scattered = [](const Shape& shape) {
      return shape.layout.kind() == Layout::Kind::row_major ||
             shape.layout.kind() == Layout::Kind::interleaved;
    };
    if (outputs.empty()) return TeamNeeds::stages_matrix(lanes);
    if (lanes == 1) return stages_in_thread();
    return !lanes_coalesce() || std::ranges::any_of(outputs, scattered) ||
           (lanes <= 4 && matrix_bytes() <= 2048);
  }

  [[nodiscard]] bool stages_in_thread() const override {
    return solves() ? TeamNeeds::stages_in_thread() : rows * n > 1;
  }

  [[nodiscard]] std::string constants_for(const TeamConfig& config) const override {
    return constant("int panel", panel(config.lanes)) +
           (forms_q(problem) ? constant("int q_group", group(config.lanes)) : "");
  }

 private:
  // Unrolling every step of a large matrix takes many seconds to compile. Only gels and a tall geqrf pay
  // that, and only while the code fits the instruction cache.
  [[nodiscard]] bool is_tall_factoring() const { return outputs.empty() && rows >= n; }
  [[nodiscard]] bool unrolls_fully(int lanes) const {
    const int shuffles =
        std::countr_zero(static_cast<unsigned>(lanes)) * (bytes() / 4 + (is_complex(type) ? 2 : 1));
    const int sums = 2 * (is_complex(type) ? 3 : 1) * slots(lanes);
    const bool would_spill = type == Type::f64 && data_registers(lanes) > 144;
    return is_tall_factoring() && !would_spill && n * n * (shuffles + sums) <= 9800;
  }

  [[nodiscard]] int panel(int lanes) const {
    return unrolls_fully(lanes) || steps_of(*this) * n * (is_complex(type) ? 2 : 1) <= 128
               ? 1
               : std::min(lanes, 4);
  }

  // One thread has no shuffles to overlap.
  [[nodiscard]] int group(int lanes) const {
    return std::min(q_group(*this, slots(lanes)), lanes == 1 && matrix_bytes() > 128 ? 1 : 4);
  }
};

class Block final : public BlockNeeds {
 public:
  explicit Block(const Problem& given) : BlockNeeds(describe(given), "qr/block.cuh", Residence::whole) {
    updates_by_panels = false;
    constants += constant("int panel", panel());
    if (forms_q(given)) constants += constant("int q_group", group());
  }

  // One factors the panels, and the others should keep up with it.
  [[nodiscard]] int warps() const override {
    return matrix_bytes() <= 40'000 ? 2 : matrix_bytes() <= 80'000 ? 4 : 8;
  }

  // A warp has a reflector, and a panel with its sums or some columns of Q.
  [[nodiscard]] int entries(const BlockConfig& /*config*/) const override {
    return std::max(panel() + 2, group() + 2) * divide_up(rows, 32) + panel() + 8;
  }

  [[nodiscard]] std::vector<Region> regions(const BlockConfig& config) const override {
    std::vector<Region> all{elements("Taus", type, steps_of(*this)),
                            array_of<short>("ColumnExponents", n + config.rhs_width)};
    if (solves()) {
      all.insert(all.end(), {divisors("Diagonal", type, n), votes("Votes", config.threads)});
    }
    return all;
  }

 private:
  // The columns that 64 registers hold.
  [[nodiscard]] int panel() const {
    return std::clamp(static_cast<int>(std::bit_floor(256U / (divide_up(rows, 32) * bytes()))), 1,
                      is_complex(type) ? 4 : 8);
  }

  [[nodiscard]] int group() const { return q_group(*this, divide_up(rows, 32)); }
};

constexpr auto& methods = UsualMethods<Team, Block>::all;

constexpr KeyOf<Geqrf> geqrf_keys[] = {key<&Geqrf::n>(field::n), key<&Geqrf::m>(field::m).following(field::n),
                                       key<&Geqrf::a>(field::a), key<&Geqrf::tau>(tau),
                                       key<&Geqrf::algorithm>(field::algorithm)};

constexpr KeyOf<Gels> gels_keys[] = {key<&Gels::n>(field::n),
                                     key<&Gels::m>(field::m).following(field::n),
                                     key<&Gels::nrhs>(field::nrhs),
                                     key<&Gels::a>(field::a),
                                     key<&Gels::b>(field::b),
                                     key<&Gels::x>(field::x).following(field::b),
                                     key<&Gels::keep_factors>(field::keep_factors),
                                     key<&Gels::discard>(discard),
                                     key<&Gels::algorithm>(field::algorithm)};

constexpr KeyOf<Qr> qr_keys[] = {key<&Qr::n>(field::n),
                                 key<&Qr::m>(field::m).following(field::n),
                                 key<&Qr::mode>(mode),
                                 key<&Qr::a>(field::a),
                                 key<&Qr::q>(q),
                                 key<&Qr::r>(r),
                                 key<&Qr::masked>(field::masked),
                                 key<&Qr::algorithm>(field::algorithm)};

}  // namespace

constinit const Operation geqrf = {.name = "geqrf",
                                   .family = "qr",
                                   .fields = fields<geqrf_keys>(),
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

constinit const Operation gels = {.name = "gels",
                                  .family = "qr",
                                  .fields = fields<gels_keys>(),
                                  .check = check_gels,
                                  .signature = dense_signature<describe>,
                                  .without_rhs = &geqrf,
                                  .methods = methods};

constinit const Operation qr = {.name = "qr",
                                .family = "qr",
                                .fields = fields<qr_keys>(),
                                .check = check_full,
                                .signature = dense_signature<describe>,
                                .methods = methods};

}  // namespace shoal::generator::qr
