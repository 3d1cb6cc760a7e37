#include "eigen/eigen.hpp"

#include <shoal/eigen.hpp>

#include "emit/spelling.hpp"
#include "method/usual_methods.hpp"
#include "problem/text.hpp"
#include "spectral/in_groups.hpp"

namespace shoal::generator::eigen {
namespace {

Dense describe(const Problem& problem) {
  Dense dense(problem, Input::matrix, Result::other);
  const std::string_view triangle = name(problem[field::triangle]);
  dense.part = triangle;
  dense.constants = constant("Op whole", fmt::format("Op::from_{}", triangle)) +
                    constant("bool vectors", problem[vectors]) + constant("bool iterates", true);
  dense.outputs.emplace_back(matrix_shape(problem, w, dense.n, 1, Use::written)).element =
      element_type(real_type(dense.type));
  if (problem[vectors])
    dense.outputs.emplace_back(matrix_shape(problem, field::v, dense.n, dense.n, Use::written)).may_be = "a";
  return dense;
}

class Team final : public TeamNeeds {
 public:
  explicit Team(const Problem& given) : TeamNeeds(describe(given), "eigen/team.cuh") {
    // Its code grows with the cube of the order.
    for (thread_limit = given[vectors] ? 10 : 12;
         thread_entries(thread_limit) * bytes() > thread_bytes + 128;)
      --thread_limit;
    thread_room = 200;
  }

  [[nodiscard]] int entries(int lanes) const override {
    return lanes == 1 ? thread_entries(n) : slots(lanes) * n;
  }

  // Every lane repeats the scalar work of each rotation, so the fewer the better.
  [[nodiscard]] bool lanes_suffice(int lanes) const override { return data_registers(lanes) <= 144; }

  [[nodiscard]] bool beats_block(const Target& /*target*/) const override {
    return n <= (!problem[vectors] ? 9 : type == Type::f32 ? 22 : type == Type::c128 ? 12 : 16);
  }

  // Lanes read each entry twice, and store the vectors in an order of their own.
  [[nodiscard]] bool stages_matrix(int lanes) const override {
    return lanes > 1 || (n > 1 && !interleaved());
  }

  [[nodiscard]] TeamScratch scratch(int lanes) const override {
    // The columns of eigen/across_lanes.cuh.
    return lanes == 1 ? TeamScratch{} : TeamScratch{.work = true, .further_columns = 6, .marks = true};
  }

 private:
  [[nodiscard]] int thread_entries(int order) const {
    return order * (order + 1) / 2 + (problem[vectors] ? order * order : 0);
  }
};

GroupNeeds in_a_group(const Problem& problem) {
  return {describe(problem), "eigen/block.cuh", false, problem[vectors]};
}

constexpr InGroups in_groups{in_a_group};
constexpr const Method* methods[] = {&TeamMethods<Team>::in_thread, &TeamMethods<Team>::in_lanes, &in_groups};

constexpr KeyOf<Syev> keys[] = {key<&Syev::n>(field::n),
                                key<&Syev::triangle>(field::triangle),
                                key<&Syev::a>(field::a),
                                key<&Syev::w>(w),
                                key<&Syev::v>(field::v).following(field::a),
                                key<&Syev::vectors>(vectors),
                                key<&Syev::masked>(field::masked),
                                key<&Syev::assembly, &Assembly::rhs>(field::rhs).not_in_text(),
                                key<&Syev::assembly, &Assembly::consume>(field::consume).not_in_text(),
                                key<&Syev::algorithm>(field::algorithm),
                                key<&Syev::assembly, &Assembly::data_bytes>(field::data_bytes),
                                key<&Syev::assembly, &Assembly::source>(field::assembly)};

}  // namespace

constinit const Operation syev = {.name = "syev",
                                  .family = "eigen",
                                  .fields = fields<keys>(),
                                  .limit = {.largest = 128},
                                  .signature = dense_signature<describe>,
                                  .methods = methods};

}  // namespace shoal::generator::eigen
