#include "band/band.hpp"

#include "band/methods.hpp"
#include "problem/signature.hpp"
#include "refuse.hpp"

namespace shoal::generator::band {
namespace {

constexpr Limit longest{.largest = 1 << 18, .instead = "cuSPARSE or cuDSS"};

void check_range(const Problem& problem, const FieldOf<std::int64_t>& key, std::int64_t least,
                 std::int64_t most) {
  if (problem[key] < least || problem[key] > most)
    refuse("{} is {}, but {} takes from {} to {}", key.name, problem[key], problem.operation().name, least,
           most);
}

void check_lines(const Problem& problem) {
  check_range(problem, lines, 1, max_count);
  if (problem[lines] > 1 && problem[field::nrhs] > 1)
    refuse("lines is {} and nrhs is {}, but each line has one right-hand side", problem[lines],
           problem[field::nrhs]);
}

void check_band(const Problem& problem) {
  constexpr int widest = 32;
  check_range(problem, kl, 0, widest);
  check_range(problem, ku, 0, widest);
}

void check_count(const Problem& problem) { check_range(problem, count, 0, longest.largest); }

Shape laid_out_as_a(const Problem& problem, std::string_view name, std::int64_t rows, std::int64_t columns) {
  Shape shape = matrix_shape(problem, field::a, rows, columns, Use::read);
  shape.name = name;
  return shape;
}

// The last shape decides whether a leading dimension is the packed one, which n is not for du.
std::vector<Shape> diagonals(const Problem& problem) {
  const std::int64_t beside = problem[periodic] ? problem.n() : std::max<std::int64_t>(0, problem.n() - 1);
  const std::int64_t columns = problem[field::a].kind() == Layout::Kind::shared ? 1 : problem[lines];
  return {laid_out_as_a(problem, "dl", beside, columns), laid_out_as_a(problem, "d", problem.n(), columns),
          laid_out_as_a(problem, "du", beside, columns)};
}

std::vector<Shape> band_matrix(const Problem& problem) {
  const Band band(problem);
  return {matrix_shape(problem, field::a, band.spare_rows + band.width(), problem.n(), Use::read)};
}

std::vector<Shape> factors_and_pivots(const Problem& problem, const FieldOf<Layout>& layout, Use use) {
  const Shape lu = matrix_shape(problem, layout, Band(problem).factor_rows(), problem.n(), use);
  Shape pivots = vector_shape("pivots", ElementType::i32, problem.n(), use);
  if (lu.layout.kind() == Layout::Kind::interleaved) pivots.layout = Layout::interleaved();
  if (use == Use::read && lu.layout.kind() == Layout::Kind::shared) pivots.layout = Layout::shared();
  if (use == Use::read) pivots.goes_with = "a";
  return {lu, pivots};
}

Signature solving(const Problem& problem, std::vector<Shape> matrix, std::int64_t rows, bool can_fail) {
  const std::int64_t columns = problem[field::nrhs] * problem[lines];
  matrix.push_back(matrix_shape(problem, field::b, rows, columns, Use::read));
  Shape& x = matrix.emplace_back(matrix_shape(problem, field::x, rows, columns, Use::written));
  x.may_be = "b";
  x.spares_on_failure = can_fail;
  return {.operands = std::move(matrix), .info = can_fail, .length = problem.n(), .lines = problem[lines]};
}

template <auto Matrix>
Signature solve_signature(const Problem& problem) {
  return solving(problem, Matrix(problem), problem.n(), true);
}

template <auto Matrix>
Signature factor_signature(const Problem& problem) {
  Signature signature{.operands = Matrix(problem), .info = true, .length = problem.n()};
  std::vector<Shape> results = factors_and_pivots(problem, factors, Use::written);
  if (problem[storage] == BandStorage::lapack) results.front().may_be = "a";
  signature.operands.insert(signature.operands.end(), results.begin(), results.end());
  return signature;
}

Signature substitution_signature(const Problem& problem) {
  return solving(problem, factors_and_pivots(problem, field::a, Use::read), problem.n(), false);
}

Signature blocks_signature(const Problem& problem) {
  const auto diagonal = [&](std::string_view name, std::int64_t blocks) {
    const std::int64_t all = std::max<std::int64_t>(0, blocks) * problem.n();
    const bool stacked = problem[field::a].kind() == Layout::Kind::row_major;
    return laid_out_as_a(problem, name, stacked ? all : problem.n(), stacked ? problem.n() : all);
  };
  const std::int64_t blocks = problem[count];
  Signature signature =
      solving(problem, {diagonal("dl", blocks - 1), diagonal("du", blocks - 1), diagonal("d", blocks)},
              blocks * problem.n(), true);
  signature.length = blocks;
  return signature;
}

constexpr KeyOf<Gtsv> gtsv_keys[] = {key<&Gtsv::n>(field::n),
                                     key<&Gtsv::nrhs>(field::nrhs),
                                     key<&Gtsv::periodic>(periodic),
                                     key<&Gtsv::lines>(lines),
                                     key<&Gtsv::a>(field::a),
                                     key<&Gtsv::b>(field::b),
                                     key<&Gtsv::x>(field::x).following(field::b),
                                     key<&Gtsv::algorithm>(field::algorithm),
                                     key<&Gtsv::masked>(field::masked)};

constexpr KeyOf<Gttrf> gttrf_keys[] = {key<&Gttrf::n>(field::n), key<&Gttrf::periodic>(periodic),
                                       key<&Gttrf::a>(field::a), key<&Gttrf::factors>(factors),
                                       key<&Gttrf::masked>(field::masked)};

constexpr KeyOf<Gttrs> gttrs_keys[] = {key<&Gttrs::n>(field::n),
                                       key<&Gttrs::nrhs>(field::nrhs),
                                       key<&Gttrs::periodic>(periodic),
                                       key<&Gttrs::a>(field::a),
                                       key<&Gttrs::b>(field::b),
                                       key<&Gttrs::x>(field::x).following(field::b),
                                       key<&Gttrs::algorithm>(field::algorithm),
                                       key<&Gttrs::masked>(field::masked)};

constexpr KeyOf<Gbsv> gbsv_keys[] = {key<&Gbsv::n>(field::n),
                                     key<&Gbsv::kl>(kl),
                                     key<&Gbsv::ku>(ku),
                                     key<&Gbsv::nrhs>(field::nrhs),
                                     key<&Gbsv::storage>(storage),
                                     key<&Gbsv::a>(field::a),
                                     key<&Gbsv::b>(field::b),
                                     key<&Gbsv::x>(field::x).following(field::b),
                                     key<&Gbsv::algorithm>(field::algorithm),
                                     key<&Gbsv::masked>(field::masked)};

constexpr KeyOf<Gbtrf> gbtrf_keys[] = {key<&Gbtrf::n>(field::n),
                                       key<&Gbtrf::kl>(kl),
                                       key<&Gbtrf::ku>(ku),
                                       key<&Gbtrf::storage>(storage),
                                       key<&Gbtrf::a>(field::a),
                                       key<&Gbtrf::factors>(factors),
                                       key<&Gbtrf::algorithm>(field::algorithm),
                                       key<&Gbtrf::masked>(field::masked)};

constexpr KeyOf<Gbtrs> gbtrs_keys[] = {key<&Gbtrs::n>(field::n),
                                       key<&Gbtrs::kl>(kl),
                                       key<&Gbtrs::ku>(ku),
                                       key<&Gbtrs::nrhs>(field::nrhs),
                                       key<&Gbtrs::a>(field::a),
                                       key<&Gbtrs::b>(field::b),
                                       key<&Gbtrs::x>(field::x).following(field::b),
                                       key<&Gbtrs::algorithm>(field::algorithm),
                                       key<&Gbtrs::masked>(field::masked)};

constexpr KeyOf<Btsv> btsv_keys[] = {key<&Btsv::n>(field::n),
                                     key<&Btsv::count>(count),
                                     key<&Btsv::nrhs>(field::nrhs),
                                     key<&Btsv::a>(field::a),
                                     key<&Btsv::b>(field::b),
                                     key<&Btsv::x>(field::x).following(field::b),
                                     key<&Btsv::algorithm>(field::algorithm),
                                     key<&Btsv::masked>(field::masked)};

constexpr const Method* gtsv_methods[] = {&tridiagonal_by_block, &band_by_thread};
constexpr const Method* gttrf_methods[] = {&band_by_thread};
constexpr const Method* gbsv_methods[] = {&shared_by_block, &band_by_thread, &band_by_lanes};
constexpr const Method* gbtrf_methods[] = {&band_by_thread, &band_by_lanes};
constexpr const Method* substitution_methods[] = {&shared_by_block, &substitution_by_thread};
constexpr const Method* btsv_methods[] = {&blocks_by_thread, &blocks_by_lanes};

}  // namespace

constinit const Operation gtsv = {.name = "gtsv",
                                  .family = "band",
                                  .fields = fields<gtsv_keys>(),
                                  .limit = longest,
                                  .check = check_lines,
                                  .signature = solve_signature<diagonals>,
                                  .methods = gtsv_methods};

constinit const Operation gttrf = {.name = "gttrf",
                                   .family = "band",
                                   .fields = fields<gttrf_keys>(),
                                   .limit = longest,
                                   .signature = factor_signature<diagonals>,
                                   .methods = gttrf_methods};

constinit const Operation gttrs = {.name = "gttrs",
                                   .family = "band",
                                   .fields = fields<gttrs_keys>(),
                                   .limit = longest,
                                   .signature = substitution_signature,
                                   .methods = substitution_methods};

constinit const Operation gbsv = {.name = "gbsv",
                                  .family = "band",
                                  .fields = fields<gbsv_keys>(),
                                  .limit = longest,
                                  .check = check_band,
                                  .signature = solve_signature<band_matrix>,
                                  .methods = gbsv_methods};

constinit const Operation gbtrf = {.name = "gbtrf",
                                   .family = "band",
                                   .fields = fields<gbtrf_keys>(),
                                   .limit = longest,
                                   .check = check_band,
                                   .signature = factor_signature<band_matrix>,
                                   .methods = gbtrf_methods};

constinit const Operation gbtrs = {.name = "gbtrs",
                                   .family = "band",
                                   .fields = fields<gbtrs_keys>(),
                                   .limit = longest,
                                   .check = check_band,
                                   .signature = substitution_signature,
                                   .methods = substitution_methods};

constinit const Operation btsv = {.name = "btsv",
                                  .family = "band",
                                  .fields = fields<btsv_keys>(),
                                  .limit = {.largest = 32, .instead = "gemm and gesv on the blocks"},
                                  .check = check_count,
                                  .signature = blocks_signature,
                                  .methods = btsv_methods};

}  // namespace shoal::generator::band
