#include "triangular/triangular.hpp"

#include <shoal/triangular.hpp>

#include "emit/spelling.hpp"
#include "method/usual_methods.hpp"

namespace shoal::generator::triangular {
namespace {

Dense describe(const Problem& problem) {
  Dense dense(problem, Input::factors, Result::solution);
  if (problem[side] == Side::right) dense.solve_from_the_right();
  const bool reads_lower = (problem[field::triangle] == Triangle::lower) != dense.transposes_a;
  const bool solves_lower = reads_lower == (dense.op == Op::none);
  const bool unit = problem[diagonal] == Diagonal::unit;
  dense.part = fmt::format("{}{}", unit ? "strictly_" : "", reads_lower ? "lower" : "upper");
  dense.takes_alpha = true;
  dense.constants = constant("Triangle triangle", solves_lower ? "Triangle::lower" : "Triangle::upper") +
                    constant("bool unit", unit);
  return dense;
}

class Team final : public SubstitutionNeeds {
 public:
  explicit Team(const Problem& given) : SubstitutionNeeds(describe(given), "triangular/team.cuh") {}
};

class Block final : public BlockNeeds {
 public:
  explicit Block(const Problem& given)
      : BlockNeeds(describe(given), "triangular/block.cuh", Residence::read_only) {}

  [[nodiscard]] std::vector<Region> regions(const BlockConfig& /*config*/) const override {
    return {divisors("Diagonal", type, n)};
  }
};

constexpr auto& methods = UsualMethods<Team, Block>::all;

constexpr KeyOf<Trsm> keys[] = {key<&Trsm::n>(field::n),
                                key<&Trsm::nrhs>(field::nrhs),
                                key<&Trsm::side>(side),
                                key<&Trsm::triangle>(field::triangle),
                                key<&Trsm::op>(field::op),
                                key<&Trsm::diagonal>(diagonal),
                                key<&Trsm::a>(field::a),
                                key<&Trsm::b>(field::b),
                                key<&Trsm::x>(field::x).following(field::b),
                                Key{&field::mixed},
                                key<&Trsm::algorithm>(field::algorithm)};

}  // namespace

constinit const Operation trsm = {.name = "trsm",
                                  .family = "triangular",
                                  .fields = fields<keys>(),
                                  .limit = {.instead = "cuBLAS"},
                                  .signature = dense_signature<describe>,
                                  .methods = methods};

}  // namespace shoal::generator::triangular
