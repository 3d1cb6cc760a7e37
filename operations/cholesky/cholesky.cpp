#include "cholesky/cholesky.hpp"

#include <algorithm>

#include <shoal/cholesky.hpp>

#include "block/in_one_warp.hpp"
#include "emit/spelling.hpp"
#include "method/usual_methods.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::generator::cholesky {
namespace {

Dense describe(const Problem& problem) {
  Dense dense(problem, &problem.operation() == &potrs ? Input::factors : Input::matrix,
              problem.has(field::b) ? Result::solution : Result::factors);
  // The factor is held as L, whichever triangle is stored.
  dense.op = problem[field::triangle] == Triangle::upper ? Op::adjoint : Op::none;
  dense.part = name(problem[field::triangle]);
  dense.hermitian = true;
  dense.clears_rest = problem[zeros];
  dense.constants = constant("bool zeros", problem[zeros]);
  return dense;
}

class Team final : public TeamNeeds {
 public:
  explicit Team(const Problem& given) : TeamNeeds(describe(given), "cholesky/team.cuh") {
    while ((thread_limit + 1) * (thread_limit + 2) / 2 * bytes() <= thread_bytes) ++thread_limit;
    lanes_limit = bytes() > 8 ? 32 : 48;
  }

  [[nodiscard]] int entries(int lanes) const override {
    int count = 0;
    for (int slot = 0; slot < slots(lanes); ++slot) count += std::min(n, (slot + 1) * lanes);
    return count;
  }

  // Without a search no row is picked. Two lanes would leave a larger matrix too few warps for its tiles.
  [[nodiscard]] bool lanes_suffice(int lanes) const override {
    return lanes == 2 ? matrix_bytes() <= 288 : data_registers(lanes) <= (is_complex(type) ? 170 : 190);
  }

  // Its tile would hold both triangles of 32 systems.
  [[nodiscard]] bool quick_in_thread() const override {
    return (interleaved() || matrix_bytes() <= 128) && TeamNeeds::quick_in_thread();
  }

  // A whole warp would shuffle every entry for a single system.
  [[nodiscard]] bool beats_block(const Target& target) const override {
    if (takes_rhs_in_turn() && !beats_tensor_cores(target, is_complex(type) ? 13 : 20)) return false;
    return n <= 32 || lanes_suffice(16);
  }

  [[nodiscard]] bool stages_in_thread() const override { return n > 2 || (n == 2 && writes_factors()); }

  [[nodiscard]] int usual_threads(int lanes) const override {
    return lanes == 2 ? 64 : TeamNeeds::usual_threads(lanes);
  }
};

// A block or a warp factors a lower triangle, and so transposes an upper one.
Dense as_lower(const Problem& problem) {
  Dense dense = describe(problem);
  dense.transposes_a = dense.factors && problem[field::triangle] == Triangle::upper;
  if (dense.factors) dense.part = name(Triangle::lower);
  return dense;
}

// As cholesky/pivots.cuh has them.
std::vector<Region> pivot_regions(const Dense& dense, int threads) {
  return {elements("Reciprocals", real_type(dense.type), dense.n),
          elements("Squares", real_type(dense.type), round_up(dense.n, 8)), votes("Votes", threads)};
}

// The right-hand sides come first in shared memory.
WarpNeeds warp_needs(const Problem& problem) {
  const Dense dense = as_lower(problem);
  const int panels = divide_up(dense.n, 8);
  const int ld = dense.n | 1;
  std::vector<Region> regions = pivot_regions(dense, 32);
  regions.push_back({"Factor", panels * (panels + 1) / 2 * 64 * dense.bytes()});
  return {
      .dense = dense,
      .serves = !dense.takes_rhs_in_turn(),
      .least_order = 33,
      .registers = panels <= 5   ? 96
                   : panels <= 7 ? 128
                   : panels == 8 ? 168
                                 : 256,
      .header = "cholesky/left_looking.cuh",
      .constants = constant("int ld", ld) + constant("int rhs_column", 0) +
                   constant("int rhs_width", dense.rhs_width()),
      .regions = lay_out(regions, dense.solves() ? round_up(dense.rhs_width() * ld * dense.bytes(), 16) : 0)};
}

class Block final : public BlockNeeds {
 public:
  explicit Block(const Problem& given)
      : BlockNeeds(as_lower(given), "cholesky/block.cuh",
                   &given.operation() == &potrs ? Residence::read_only : Residence::whole) {}

  [[nodiscard]] std::vector<Region> regions(const BlockConfig& config) const override {
    return factors ? pivot_regions(*this, config.threads)
                   : std::vector{elements("Reciprocals", real_type(type), n)};
  }

  [[nodiscard]] int matrix_entries(const BlockConfig& config) const override {
    const int columns = round_up(n, 8);
    return factors ? columns * (pitch(config) + 4 - columns / 2) : BlockNeeds::matrix_entries(config);
  }

  [[nodiscard]] std::string constants_for(const BlockConfig& config) const override {
    if (!factors) return {};
    return constant("int carried", carried(config)) + constant("int pitch", pitch(config)) +
           constant("int group", config.tensor_cores ? 32 / bytes()
                                 : bytes() == 16     ? 1
                                                     : 2);
  }

  // A diagonal block and a row.
  [[nodiscard]] int entries(const BlockConfig& config) const override {
    return factors ? 46 : BlockNeeds::entries(config);
  }

  [[nodiscard]] int warps() const override {
    if (!factors || takes_rhs_in_turn()) return BlockNeeds::warps();
    return matrix_bytes() <= 50'000 ? 1 : matrix_bytes() <= 100'000 ? 2 : 4;
  }

 private:
  [[nodiscard]] int carried(const BlockConfig& config) const { return carries_rhs(config) ? rhs_width() : 0; }

  // As cholesky/trapezoid.cuh has it: an odd number of times the entries that a lane's neighbours read with
  // it.
  [[nodiscard]] int pitch(const BlockConfig& config) const {
    const int unit = bytes() == 16 ? 2 : 4;
    return round_up(n + carried(config) - unit, 2 * unit) + unit;
  }
};

constexpr auto& methods = UsualMethods<Team, Block>::all;
constexpr InOneWarp in_one_warp(warp_needs);
constexpr const Method* factoring_methods[] = {methods[0], &in_one_warp, methods[1], methods[2]};

void check(const Problem& problem) {
  if (problem[zeros] && !describe(problem).writes_factors())
    refuse("zeros is for the other triangle of a stored factor: add keep_factors");
  if (problem[field::algorithm] == Algorithm::left_looking && in_one_warp.limit(problem) == 0)
    refuse("algorithm=left-looking serves only f64, with up to {} right-hand sides and no shared matrix",
           max_panel);
}

// Those that the text form does not take are for a posv with no right-hand sides.
constexpr KeyOf<Potrf> potrf_keys[] = {key<&Potrf::n>(field::n),
                                       key<&Potrf::triangle>(field::triangle),
                                       key<&Potrf::a>(field::a),
                                       key<&Potrf::zeros>(zeros),
                                       Key{.field = &field::shifted, .in_text = false},
                                       Key{.field = &field::masked, .in_text = false},
                                       Key{&field::mixed},
                                       key<&Potrf::algorithm>(field::algorithm),
                                       Key{.field = &field::data_bytes, .in_text = false},
                                       Key{.field = &field::assembly, .in_text = false}};

constexpr KeyOf<Potrs> potrs_keys[] = {key<&Potrs::n>(field::n),
                                       key<&Potrs::nrhs>(field::nrhs),
                                       key<&Potrs::triangle>(field::triangle),
                                       key<&Potrs::a>(field::a),
                                       key<&Potrs::b>(field::b),
                                       key<&Potrs::x>(field::x).following(field::b),
                                       key<&Potrs::masked>(field::masked),
                                       Key{&field::mixed},
                                       key<&Potrs::algorithm>(field::algorithm)};

constexpr KeyOf<Posv> posv_keys[] = {key<&Posv::n>(field::n),
                                     key<&Posv::nrhs>(field::nrhs),
                                     key<&Posv::triangle>(field::triangle),
                                     key<&Posv::a>(field::a),
                                     key<&Posv::b>(field::b),
                                     key<&Posv::x>(field::x).following(field::b),
                                     key<&Posv::keep_factors>(field::keep_factors),
                                     key<&Posv::zeros>(zeros),
                                     key<&Posv::shifted>(field::shifted),
                                     key<&Posv::masked>(field::masked),
                                     Key{&field::mixed},
                                     key<&Posv::assembly, &Assembly::rhs>(field::rhs),
                                     key<&Posv::assembly, &Assembly::consume>(field::consume),
                                     key<&Posv::algorithm>(field::algorithm),
                                     key<&Posv::assembly, &Assembly::data_bytes>(field::data_bytes),
                                     key<&Posv::assembly, &Assembly::source>(field::assembly)};

}  // namespace

constinit const Operation potrf = {.name = "potrf",
                                   .family = "cholesky",
                                   .fields = fields<potrf_keys>(),
                                   .check = check,
                                   .signature = dense_signature<describe>,
                                   .methods = factoring_methods};

constinit const Operation potrs = {.name = "potrs",
                                   .family = "cholesky",
                                   .fields = fields<potrs_keys>(),
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

constinit const Operation posv = {.name = "posv",
                                  .family = "cholesky",
                                  .fields = fields<posv_keys>(),
                                  .check = check,
                                  .signature = dense_signature<describe>,
                                  .without_rhs = &potrf,
                                  .methods = factoring_methods};

}  // namespace shoal::generator::cholesky
