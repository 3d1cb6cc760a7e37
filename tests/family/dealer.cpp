#include "dealer.hpp"

#include <algorithm>

#include "block/blocking.hpp"
#include "device.hpp"

namespace shoal::test {

using generator::Config;
using generator::Family;

Problem sized(Problem problem, Index size, Random& random) {
  problem.n = size;
  if (problem.family() != Family::qr) return problem;
  problem.m = size;
  if (random.below(4) != 0) problem.n = random.between(1, random.coin() ? size : std::min<Index>(size, 32));
  return problem;
}

Problem sized_for(Algorithm algorithm, const Problem& form, Random& random) {
  const Index most = algorithm == Algorithm::unrolled ? 20
                     : !on_gpu()                      ? 36
                     : form.family() == Family::qr    ? 128
                                                      : 72;
  for (;;) {
    const Index size = random.between(on_gpu() ? 1 : 3, random.coin() ? most : std::min<Index>(most, 20));
    Problem problem = sized(form, size, random);
    problem.algorithm = algorithm;
    if (takes(algorithm, problem)) return problem;
  }
}

Config off_chip(const Problem& problem, Random& random) {
  Config config = generator::choose_blocking(problem, target()).config;
  const bool in_strips = problem.factors_by_lu();
  config.blocking.strip = in_strips ? config.blocking.rank * random.pick({1, 2}) : 0;
  config.blocking.blocks = 1;
  return config;
}

}  // namespace shoal::test
