#include "job.hpp"

#include <numeric>
#include <random>
#include <sstream>

#include <doctest/doctest.h>

#include "files.hpp"
#include "npy.hpp"

namespace shoal::test {
namespace {

using command::Job;

Job job(const Shape& a, const Shape& b, const command::JobOptions& options = {}) {
  const command::ArrayInfo right{.name = "b.npy", .shape = b};
  return command::make_job({.name = "a.npy", .shape = a}, &right, options);
}

Shape sizes(const Job& made) { return {made.batch, made.chunk.n, made.nrhs}; }

TEST_CASE("job: A's rank says what B's axes mean") {
  CHECK(sizes(job({5, 3, 3}, {5, 3})) == Shape{5, 3, 1});
  CHECK(sizes(job({5, 3, 3}, {5, 3, 2})) == Shape{5, 3, 2});
  CHECK(sizes(job({3, 3, 3}, {3, 3})) == Shape{3, 3, 1});
  CHECK(sizes(job({3, 3}, {3, 3})) == Shape{1, 3, 3});
  CHECK(sizes(job({3, 3}, {3})) == Shape{1, 3, 1});
  CHECK(sizes(job({1, 3, 3}, {7, 3})) == Shape{7, 3, 1});
  CHECK(sizes(job({1, 3, 3}, {0, 3, 2})) == Shape{0, 3, 2});
  CHECK(sizes(job({100, 100}, {100, 2}, {.blocks = 3})) == Shape{34, 3, 2});
}

TEST_CASE("job: shapes that do not fit are refused with the shapes that would") {
  CHECK_SAYS(refusal([] { job({3}, {3}); }), "a.npy: A has shape (3,); it must be (n, n) or (batch, n, n)");
  CHECK_SAYS(refusal([] { job({2, 3, 4}, {2, 3}); }), "A has shape (2, 3, 4)");
  CHECK_SAYS(refusal([] { job({2, 2, 3, 3}, {2, 3}); }), "A has shape (2, 2, 3, 3)");
  CHECK_SAYS(refusal([] { job({5, 3, 3}, {4, 3}); }), "B must be (5, 3) or (5, 3, nrhs)");
  CHECK_SAYS(refusal([] { job({5, 3, 3}, {1, 3}); }), "b.npy: B has shape (1, 3)");
  CHECK_SAYS(refusal([] { job({1, 3, 3}, {3}); }), "B must be (batch, 3) or (batch, 3, nrhs)");
  CHECK_SAYS(refusal([] { job({3, 3}, {}); }), "B must be (3,) or (3, nrhs)");
  CHECK_SAYS(refusal([] { job({3, 3}, {5, 3, 1}); }), "give it shape (1, n, n)");
  CHECK_SAYS(refusal([] { job({513, 513}, {513}, {.algorithm = Algorithm::block}); }), "order 513; leave it");
  CHECK_SAYS(refusal([] { job({2, 9, 9}, {2, 9}, {.blocks = 3}); }), "--blocks takes one matrix");
}

TEST_CASE("job: only an order past the kernels' limit makes it large") {
  CHECK(!job({512, 512}, {512}).large);
  CHECK(job({513, 513}, {513}).large);
  CHECK(!job({513, 513}, {513}, {.blocks = 3}).large);
}

TEST_CASE("job: a chunk stays small however large the batch and the right-hand sides") {
  for (const std::int64_t n : {1, 3, 32, 512}) {
    for (const std::int64_t batch : {1L, 70L, 1L << 40}) {
      for (const std::int64_t nrhs : {1L, 5000L, 1L << 40}) {
        const Job made = job({batch, n, n}, {batch, n, nrhs});
        CHECK(made.chunk_systems * made.chunk.nrhs > 0);
        CHECK(made.chunk_systems * n * (n + 2 * made.chunk.nrhs) <= command::default_chunk_elements);
      }
    }
  }
}

TEST_CASE("slice: any slice of an array in either order holds the right elements") {
  std::mt19937 random(5);
  for (int trial = 0; trial < 400; ++trial) {
    command::Index extents{};
    command::ArraySlice slice;
    for (int axis = 0; axis < 3; ++axis) {
      extents[axis] = 1 + random() % 3;
      slice.count[axis] = 1 + random() % extents[axis];
      slice.first[axis] = random() % (extents[axis] - slice.count[axis] + 1);
    }
    Values places(extents[0] * extents[1] * extents[2]);
    std::iota(places.begin(), places.end(), 0.0);
    std::istringstream stream(npy({{extents.begin(), extents.end()}, places}, "<f8", trial % 2 == 0));
    Values scratch;
    std::int64_t taken = 0;
    command::read_slice(*command::open_npy(stream, "a.npy"), extents, slice, scratch,
                        [&](std::int64_t k, std::int64_t i, std::int64_t j, Value value) {
                          const std::int64_t row = (slice.first[0] + k) * extents[1] + slice.first[1] + i;
                          CHECK(value == places.at(row * extents[2] + slice.first[2] + j));
                          ++taken;
                        });
    CHECK(taken == slice.size());
  }
}

}  // namespace
}  // namespace shoal::test
