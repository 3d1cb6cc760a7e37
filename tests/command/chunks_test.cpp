// Runs the pipeline with tiny chunks, so that small files cross every kind of edge.
#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include "device.hpp"
#include "input_file.hpp"
#include "pipeline.hpp"
#include "workspace.hpp"

namespace shoal::test {
namespace {

constexpr std::int64_t n = 3;

struct Solved {
  command::Tally tally;
  Dense x;
  Dense info;
};

Solved solve_in_chunks(const std::string& a_bytes, const std::string& b_bytes,
                       const command::JobOptions& options) {
  const Workspace work;
  work.write("a.npy", a_bytes);
  work.write("b.npy", b_bytes);
  command::InputFile a(work.path("a.npy"));
  command::InputFile b(work.path("b.npy"));
  const command::Job job = command::make_job(a.array().info(), &b.array().info(), options);
  REQUIRE(job.chunk_systems < job.batch);
  command::OutputFile x(work.path("x.npy"), command::dtype_of(job.chunk.type), job.x_shape);
  command::OutputFile info(work.path("info.npy"), command::int32_dtype(), {job.batch});
  const Engine engine({.device = device()});
  const command::Tally tally =
      command::run_job(job, {.a = &a.array(), .b = &b.array(), .x = &x, .info = &info},
                       Group({.devices = {device()}}), engine.plan(job.chunk));
  for (command::OutputFile* file : {&x, &info}) {
    file->close();
    file->commit();
  }
  return {.tally = tally, .x = load(work.path("x.npy")), .info = load(work.path("info.npy"))};
}

Dense random_array(const Shape& shape, std::mt19937& random) {
  Dense array{shape, Values(command::size_of(shape, 1).value_or(0))};
  for (Value& value : array.values) value = std::uniform_real_distribution<double>(-1, 1)(random);
  return array;
}

Dense dominant_matrices(std::int64_t count, std::mt19937& random) {
  Dense a = random_array({count, n, n}, random);
  for (std::int64_t row = 0; row < count * n; ++row) a.values[row * n + row % n] += 4;
  return a;
}

Dense product(const Dense& a, const Dense& x) {
  const std::int64_t nrhs = x.shape[2];
  Dense b{x.shape, Values(x.values.size())};
  for (std::int64_t row = 0; row < x.shape[0] * n; ++row) {
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t c = 0; c < nrhs; ++c) {
        b.values[row * nrhs + c] +=
            a.values[(row * n + j) % a.values.size()] * x.values[(row - row % n + j) * nrhs + c];
      }
    }
  }
  return b;
}

// For 5 columns this makes chunks of 66 systems and 2 columns, and a last part that overlaps.
constexpr std::int64_t small_chunk = 1400;

TEST_CASE("chunks: every system and column is right across the edges, in either order and with a shared A") {
  std::mt19937 random(6);
  const Dense x = random_array({101, n, 5}, random);
  for (const std::int64_t matrices : {101, 1}) {
    for (const bool a_fortran : {false, true}) {
      const Dense a = dominant_matrices(matrices, random);
      const Solved solved = solve_in_chunks(npy(a, "<f8", a_fortran), npy(product(a, x), "<f8", !a_fortran),
                                            {.chunk_elements = small_chunk});
      CHECK(distance(solved.x, x) < 1e-13);
      CHECK(solved.tally.residual.value_or(command::Worst{.value = NAN}).value < 30);
    }
  }
}

TEST_CASE("chunks: a failure is counted once, under its index in the whole batch") {
  std::mt19937 random(7);
  Dense a = dominant_matrices(101, random);
  Dense b = random_array({101, n, 5}, random);
  Dense info{{101}, Values(101)};
  for (const std::int64_t k : {65, 66, 100}) {
    std::fill_n(a.values.begin() + k * n * n, n * n, 0);
    info.values[k] = 1;
  }
  b.values[50 * n * 5] = NAN;           // in the first part of the columns only
  b.values[90 * n * 5 + 3] = INFINITY;  // in the overlap
  const Solved solved = solve_in_chunks(npy(a), npy(b, "<f8", true), {.chunk_elements = small_chunk});
  CHECK(solved.info == info);
  CHECK(solved.tally.singular.first == Shape{65, 66, 100});
  CHECK(solved.tally.ill_conditioned.first == Shape{65, 66, 100});
  CHECK(solved.tally.not_finite.first == Shape{50, 90});
}

TEST_CASE("chunks: blocks ignore the rest of the matrix, and the last one's padding is dropped") {
  constexpr std::int64_t order = 200;
  constexpr std::int64_t nrhs = 5;
  std::mt19937 random(8);
  Dense a = random_array({order, order}, random);
  const Dense x = random_array({order, nrhs}, random);
  Dense b{x.shape, Values(x.values.size())};
  for (std::int64_t i = 0; i < order; ++i) {
    a.values[i * order + i] += 4;
    for (std::int64_t j = i - i % n; j < std::min(i - i % n + n, order); ++j) {
      for (std::int64_t c = 0; c < nrhs; ++c)
        b.values[i * nrhs + c] += a.values[i * order + j] * x.values[j * nrhs + c];
    }
  }
  for (const bool fortran : {false, true}) {
    const Solved solved = solve_in_chunks(npy(a, "<f8", fortran), npy(b, "<f8", fortran),
                                          {.blocks = n, .chunk_elements = small_chunk});
    CHECK(distance(solved.x, x) < 1e-13);
    CHECK(solved.info == Dense{{67}, Values(67)});
  }
}

}  // namespace
}  // namespace shoal::test
