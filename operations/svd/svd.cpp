#include "svd/svd.hpp"

#include <algorithm>

#include "emit/spelling.hpp"
#include "method/usual_methods.hpp"
#include "refuse.hpp"
#include "spectral/in_groups.hpp"

namespace shoal::generator::svd {
namespace {

bool has_vectors(const Problem& problem) {
  return !problem.has(vectors) || problem[vectors] != SingularVectors::none;
}

bool has_sides(const Problem& problem) { return problem.has(field::b); }

// Of the tall matrix that is worked on, with those that full vectors add.
int width_of(const Problem& problem, int rows, int columns) {
  return problem[vectors] == SingularVectors::full ? rows : columns;
}

// The kernels read and write these where they lie. A count that comes with the launch is 0 to them.
void add_sides(Dense& dense) {
  const Problem& problem = dense.problem;
  const std::int64_t count = dense.many_rhs() ? 0 : dense.nrhs;
  const auto add = [&](std::string_view name, const FieldOf<Layout>& layout, std::int64_t rows, Use use) {
    dense.numbers.push_back(matrix_shape(problem, layout, rows, dense.nrhs, use));
    dense.constants += operand_struct(name, matrix_shape(problem, layout, rows, count, use));
  };
  add("B", field::b, problem[field::m], Use::read);
  add("X", field::x, problem.n(), Use::written);
  dense.constants += constant("int nrhs", count);
  dense.numbers.emplace_back(number_shape("rank", ElementType::i32, Use::written)).optional = true;
  const ElementType real = element_type(real_type(dense.type));
  dense.numbers.emplace_back(vector_shape("residuals", real, dense.nrhs, Use::written)).optional = true;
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
    if (&problem.operation() == &pinv) {
      add(field::x, n, m);
    } else {
      add_sides(dense);
    }
    dense.numbers.emplace_back(number_shape("cutoff", real, Use::read)).optional = true;
  }
}

Dense describe(const Problem& problem) {
  Dense dense(problem, Input::matrix, Result::other);
  if (dense.rows < dense.n) dense.transpose_a();
  add_outputs(dense);
  dense.constants += constant("bool iterates", true) + constant("bool wide", dense.transposes_a) +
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
    refuse("m is {} and n is {}, but {} needs one of them to be at most {}: use {}", m, n, name, most_values,
           problem.operation().limit.instead);
  if (problem[rotation] && (m != n || is_complex(problem.type())))
    refuse("rotation is only for a real square matrix");
  if (std::min(m, n) > 0) return;
  for (const Shape& shape : dense_signature<describe>(problem).operands) {
    if (shape.written && shape.field != nullptr && shape.rows * shape.columns > 0)
      refuse("m is {} and n is {}, so {} has no matrix to make its {} from", m, n, name, shape.name);
  }
}

class Team final : public TeamNeeds {
 public:
  explicit Team(const Problem& given)
      : TeamNeeds(describe(given), has_sides(given) ? "svd/gelss.cuh" : "svd/team.cuh") {
    thread_room = 176;
    thread_limit = largest_n(1, 16, thread_room);
    lanes_limit = largest_n(32, 128, 200);
  }

  [[nodiscard]] int entries(int lanes) const override { return entries_of(rows, n, lanes); }
  [[nodiscard]] bool lanes_suffice(int lanes) const override {
    // Only doubtful systems need more than the matrix.
    return data_registers(lanes) <= (has_sides(problem) ? 200 : 170);
  }

  [[nodiscard]] bool beats_block(const Target& /*target*/) const override {
    if (has_sides(problem)) return n <= (is_complex(type) ? 16 : 18);
    if (!has_vectors(problem)) return n <= 8;
    return n <= (is_complex(type) ? 9 : rows > 16 ? 10 : type == Type::f32 ? 14 : 12);
  }

  // Its outputs are several times its input, and go in an order of each team's own.
  [[nodiscard]] bool stages_matrix(int lanes) const override {
    if (has_sides(problem)) return TeamNeeds::stages_matrix(lanes);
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

GroupNeeds in_a_group(const Problem& problem) {
  return {describe(problem), has_sides(problem) ? "svd/gelss_block.cuh" : "svd/block.cuh", true,
          has_vectors(problem)};
}

constexpr InGroups in_groups{in_a_group};
constexpr const Method* methods[] = {&TeamMethods<Team>::in_thread, &TeamMethods<Team>::in_lanes, &in_groups};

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

constexpr KeyOf<Gelss> gelss_keys[] = {
    key<&Gelss::n>(field::n),           key<&Gelss::m>(field::m).following(field::n),
    key<&Gelss::nrhs>(field::nrhs),     key<&Gelss::a>(field::a),
    key<&Gelss::b>(field::b),           key<&Gelss::x>(field::x),
    key<&Gelss::masked>(field::masked), key<&Gelss::algorithm>(field::algorithm)};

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

constinit const Operation gelss = {.name = "gelss",
                                   .family = "svd",
                                   .fields = fields<gelss_keys>(),
                                   .check = check,
                                   .signature = dense_signature<describe>,
                                   .methods = methods};

}  // namespace shoal::generator::svd
