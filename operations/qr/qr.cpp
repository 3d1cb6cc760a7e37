#include "qr/qr.hpp"

#include <algorithm>

#include <shoal/qr.hpp>

#include "method/usual_methods.hpp"
#include "refuse.hpp"

namespace shoal::generator::qr {
namespace {

Dense describe(const Problem& problem) {
  Dense dense(problem, Input::matrix, problem.has(field::b) ? Result::solution : Result::factors);
  if (dense.writes_factors())
    dense.beside_factors = {vector_shape("tau", element_type(dense.type), dense.n, Use::written)};
  return dense;
}

void check(const Problem& problem) {
  if (problem[field::m] < problem.n()) {
    refuse("m is {} and n is {}, but {} needs at least as many rows as columns", problem[field::m],
           problem.n(), problem.operation().name);
  }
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
};

class Block final : public BlockNeeds {
 public:
  explicit Block(const Problem& given) : BlockNeeds(describe(given), "qr/block.cuh", Residence::whole) {
    updates_by_panels = false;
  }

  // They take a column each.
  [[nodiscard]] int warps() const override {
    return matrix_bytes() <= 8'000 ? 2 : matrix_bytes() <= 40'000 ? 4 : 8;
  }

  // A warp has a reflector, and a column before and after it.
  [[nodiscard]] int entries(const BlockConfig& /*config*/) const override {
    return 3 * divide_up(rows, 32) + 8;
  }

  [[nodiscard]] std::vector<Region> regions(const BlockConfig& config) const override {
    std::vector<Region> all{elements("Taus", type, n), array_of<short>("ExponentsOfA", n)};
    if (solves()) {
      all.insert(all.end(), {divisors("Diagonal", type, n), votes("Votes", config.threads),
                             array_of<short>("ExponentsOfB", config.rhs_width)});
    }
    return all;
  }
};

constexpr auto& methods = UsualMethods<Team, Block>::all;

constexpr KeyOf<Geqrf> geqrf_keys[] = {key<&Geqrf::n>(field::n), key<&Geqrf::m>(field::m).following(field::n),
                                       key<&Geqrf::a>(field::a), key<&Geqrf::algorithm>(field::algorithm)};

constexpr KeyOf<Gels> gels_keys[] = {key<&Gels::n>(field::n),
                                     key<&Gels::m>(field::m).following(field::n),
                                     key<&Gels::nrhs>(field::nrhs),
                                     key<&Gels::a>(field::a),
                                     key<&Gels::b>(field::b),
                                     key<&Gels::x>(field::x).following(field::b),
                                     key<&Gels::keep_factors>(field::keep_factors),
                                     key<&Gels::algorithm>(field::algorithm)};

}  // namespace

constinit const Operation geqrf = {.name = "geqrf",
                                   .family = "qr",
                                   .fields = fields<geqrf_keys>(),
                                   .check = check,
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

constinit const Operation gels = {.name = "gels",
                                  .family = "qr",
                                  .fields = fields<gels_keys>(),
                                  .check = check,
                                  .signature = dense_signature<describe>,
                                  .without_rhs = &geqrf,
                                  .methods = methods};

}  // namespace shoal::generator::qr
