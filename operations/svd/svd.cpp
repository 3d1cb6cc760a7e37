#include "svd/svd.hpp"

#include <algorithm>

#include "emit/spelling.hpp"
#include "method/usual_methods.hpp"
#include "refuse.hpp"

namespace shoal::generator::svd {
namespace {

bool has_vectors(const Problem& problem) {
  return !problem.has(vectors) || problem[vectors] != SingularVectors::none;
}

// Of the tall matrix that is worked on, with those that full vectors add.
int width_of(const Problem& problem, int rows, int columns) {
  return problem[vectors] == SingularVectors::full ? rows : columns;
}

void add_outputs(Dense& dense) {
  const Problem& problem = dense.problem;
  const std::int64_t m = problem[field::m];
  const std::int64_t n = problem.n();
  const ElementType real = element_type(real_type(dense.type));
  const auto add = [&](const FieldOf<Layout>& layout, std::int64_t rows, std::int64_t columns) -> Shape& {
    Shape& shape = dense.outputs.emplace_back(matrix_shape(problem, layout, rows, columns, Use::written));
    if (&layout == &u && rows == m && columns == n) shape.may_be = "a";
    return shape;
  };
  if (&problem.operation() == &gesvd) {
    const bool full = problem[vectors] == SingularVectors::full;
    add(s, dense.n, 1).element = real;
    if (!has_vectors(problem)) return;
    add(u, m, full ? m : dense.n);
    add(field::v, n, full ? n : dense.n);
  } else if (&problem.operation() == &polar) {
    add(u, m, n);
    const std::int64_t order = problem[side] == Side::right ? n : m;
    if (problem[stretch]) add(p, order, order);
  } else {
    add(field::x, n, m);
    dense.numbers.emplace_back(number_shape("cutoff", real, Use::read)).optional = true;
  }
}

Dense describe(const Problem& problem) {
  Dense dense(problem, Input::matrix, Result::other);
  if (dense.rows < dense.n) dense.transpose_a();
  add_outputs(dense);
  dense.constants = constant("bool wide", dense.transposes_a) +
                    constant("bool vectors", has_vectors(problem)) +
                    constant("int width", width_of(problem, dense.rows, dense.n));
  if (&problem.operation() == &polar) {
    dense.constants += constant("bool stretch", problem[stretch]) +
                       constant("bool rotation", problem[rotation]) +
                       constant("bool on_right", problem[side] == Side::right);
  }
  return dense;
}

void check(const Problem& problem) {
  constexpr int most_values = 128;
  const std::int64_t m = problem[field::m];
  const std::int64_t n = problem.n();
  const std::string_view name = problem.operation().name;
  if (std::min(m, n) > most_values)
    refuse("m is {} and n is {}, but {} needs one of them to be at most {}: use cuSOLVER", m, n, name,
           most_values);
  if (problem[rotation] && (m != n || is_complex(problem.type())))
    refuse("rotation is only for a real square matrix");
  if (std::min(m, n) > 0) return;
  for (const Shape& shape : describe(problem).outputs) {
    if (shape.rows * shape.columns > 0)
      refuse("m is {} and n is {}, so {} has no matrix to make its {} from", m, n, name, shape.name);
  }
}

class Team final : public TeamNeeds {
 public:
  explicit Team(const Problem& given) : TeamNeeds(describe(given), "svd/team.cuh") {
    thread_room = 176;
    thread_limit = largest_n(1, 16, thread_room);
    lanes_limit = largest_n(32, 128, 200);
  }

  [[nodiscard]] int entries(int lanes) const override { return entries_of(rows, n, lanes); }
  [[nodiscard]] bool lanes_suffice(int lanes) const override { return data_registers(lanes) <= 170; }

  // Its outputs are several times its input, and go in an order of each team's own.
  [[nodiscard]] bool stages_matrix(int lanes) const override {
    return lanes > 1 || (rows > 1 && !interleaved());
  }

 private:
  // The columns, their rotations, their norms, and a copy for the determinant.
  [[nodiscard]] int entries_of(int tall, int narrow, int lanes) const {
    const int copies = (has_vectors(problem) ? 1 : 0) + (problem[rotation] ? 1 : 0);
    return divide_up(tall, lanes) * width_of(problem, tall, narrow) +
           copies * divide_up(narrow, lanes) * narrow + (is_complex(type) ? narrow / 2 : narrow);
  }

  // For the problem's m.
  [[nodiscard]] int largest_n(int lanes, int most_rows, int registers) const {
    for (int columns = 1;; ++columns) {
      const int tall = std::max(static_cast<int>(problem[field::m]), columns);
      const int narrow = std::min(static_cast<int>(problem[field::m]), columns);
      if (tall > most_rows || width_of(problem, tall, narrow) > 32 ||
          entries_of(tall, narrow, lanes) * bytes() / 4 > registers)
        return columns - 1;
    }
  }
};

class Block final : public BlockNeeds {
 public:
  explicit Block(const Problem& given) : BlockNeeds(describe(given), "svd/block.cuh", Residence::whole) {
    updates_by_panels = false;
    further_rows = has_vectors(given) ? n : 0;
    further_columns = given[rotation] ? n : width_of(given, rows, n) - n;
  }

  // Each takes four pairs of columns at a time.
  [[nodiscard]] int warps() const override { return std::clamp(divide_up(n + further_columns, 8), 2, 8); }

  [[nodiscard]] std::vector<Region> regions(const BlockConfig& config) const override {
    return {elements("Values", real_type(type), n), elements("Weights", real_type(type), rows),
            elements("Dots", type, width_of(problem, rows, n)), array_of<short>("Ranks", n),
            votes("Votes", config.threads)};
  }
};

constexpr auto& methods = UsualMethods<Team, Block>::all;

constexpr KeyOf<Gesvd> gesvd_keys[] = {
    key<&Gesvd::n>(field::n),
    key<&Gesvd::m>(field::m).following(field::n),
    key<&Gesvd::vectors>(vectors),
    key<&Gesvd::a>(field::a),
    key<&Gesvd::s>(s),
    key<&Gesvd::u>(u),
    key<&Gesvd::v>(field::v),
    key<&Gesvd::masked>(field::masked),
    key<&Gesvd::assembly, &Assembly::rhs>(field::rhs).not_in_text(),
    key<&Gesvd::assembly, &Assembly::consume>(field::consume).not_in_text(),
    key<&Gesvd::algorithm>(field::algorithm),
    key<&Gesvd::assembly, &Assembly::data_bytes>(field::data_bytes),
    key<&Gesvd::assembly, &Assembly::source>(field::assembly)};

constexpr KeyOf<Polar> polar_keys[] = {
    key<&Polar::n>(field::n),
    key<&Polar::m>(field::m).following(field::n),
    key<&Polar::side>(side),
    key<&Polar::a>(field::a),
    key<&Polar::u>(u).following(field::a),
    key<&Polar::p>(p),
    key<&Polar::stretch>(stretch),
    key<&Polar::rotation>(rotation),
    key<&Polar::masked>(field::masked),
    key<&Polar::assembly, &Assembly::rhs>(field::rhs).not_in_text(),
    key<&Polar::assembly, &Assembly::consume>(field::consume).not_in_text(),
    key<&Polar::algorithm>(field::algorithm),
    key<&Polar::assembly, &Assembly::data_bytes>(field::data_bytes),
    key<&Polar::assembly, &Assembly::source>(field::assembly)};

constexpr KeyOf<Pinv> pinv_keys[] = {
    key<&Pinv::n>(field::n),           key<&Pinv::m>(field::m).following(field::n),
    key<&Pinv::a>(field::a),           key<&Pinv::x>(field::x),
    key<&Pinv::masked>(field::masked), key<&Pinv::algorithm>(field::algorithm)};

}  // namespace

constinit const Operation gesvd = {.name = "gesvd",
                                   .family = "svd",
                                   .fields = fields<gesvd_keys>(),
                                   .check = check,
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

constinit const Operation polar = {.name = "polar",
                                   .family = "svd",
                                   .fields = fields<polar_keys>(),
                                   .check = check,
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

constinit const Operation pinv = {.name = "pinv",
                                  .family = "svd",
                                  .fields = fields<pinv_keys>(),
                                  .check = check,
                                  .signature = dense_signature<describe>,
                                  .methods = methods};

}  // namespace shoal::generator::svd
