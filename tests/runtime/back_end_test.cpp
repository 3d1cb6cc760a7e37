// How faithfully the host back end stands in for a GPU.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "device.hpp"
#include "errors.hpp"
#include "host/fibres.hpp"
#include "plan/engine_access.hpp"
#include "problem/signature.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

constexpr int threads = 2 * device::warp_lanes;

// Each thread follows a script of its own: 'b' is the block's barrier and 'w' an exchange within the warp.
struct Scripts {
  std::vector<std::string> of_thread;
  std::vector<int> barriers_reached = std::vector<int>(threads);
  int early_departures = 0;
  int wrong_values = 0;

  void follow() {
    const device::HostServices& host = detail::host_services();
    const int thread = host.thread()->index;
    const int first_lane = thread - thread % device::warp_lanes;
    unsigned long long stamp = 0;
    for (const char step : of_thread[thread]) {
      if (step == 'b') {
        const int reached = ++barriers_reached[thread];
        host.block_barrier();
        if (std::ranges::min(barriers_reached) < reached) ++early_departures;
        continue;
      }
      stamp += threads;
      const unsigned long long* values = host.warp_exchange(stamp + thread);
      for (int lane = 0; lane < device::warp_lanes; ++lane) {
        if (values[lane] != stamp + first_lane + lane) ++wrong_values;
      }
    }
  }

  void run(bool reverse) {
    detail::run_grid({.threads = threads, .reverse = reverse}, {}, [this] { follow(); });
  }
};

// The warps agree on the barriers, and each makes its own number of exchanges between them.
Scripts sound_scripts(std::mt19937& random) {
  Scripts scripts;
  const int barriers = 1 + static_cast<int>(random() % 3);
  while (scripts.of_thread.size() < threads) {
    std::string script(random() % 3, 'w');
    for (int barrier = 0; barrier < barriers; ++barrier) script += 'b' + std::string(random() % 3, 'w');
    scripts.of_thread.insert(scripts.of_thread.end(), device::warp_lanes, script);
  }
  return scripts;
}

TEST_CASE("on the host no thread passes a barrier early, and an exchange gives every lane's value") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Scripts scripts = sound_scripts(random);
    scripts.run(trial % 2 == 1);
    CAPTURE(trial);
    CHECK(scripts.barriers_reached ==
          std::vector<int>(threads, static_cast<int>(std::ranges::count(scripts.of_thread[0], 'b'))));
    CHECK(scripts.early_departures == 0);
    CHECK(scripts.wrong_values == 0);
  }
}

TEST_CASE("the host reports a thread or a warp that misses, adds or reorders a barrier or an exchange") {
  std::mt19937 random(2);
  constexpr int edges[] = {0, 1, 30, 31, 32, 33, 62, 63};
  for (int trial = 0; trial < 300; ++trial) {
    Scripts scripts = sound_scripts(random);
    const int thread = edges[random() % std::size(edges)];
    std::string& script = scripts.of_thread[thread];
    const std::string sound = script;
    const std::size_t place = random() % script.size();
    switch (random() % 4) {
      case 0: script.erase(place, 1); break;
      case 1: script.insert(place + random() % 2, 1, "bw"[random() % 2]); break;
      case 2: std::swap(script[place], script.back()); break;
      default:
        script.erase(script.find('b'), 1);
        std::fill_n(&scripts.of_thread[thread - thread % device::warp_lanes], device::warp_lanes, script);
    }
    if (script == sound) continue;
    INFO("trial ", trial, ": thread ", thread, " runs '", script, "' for '", sound, "'");
    check_error(Error::Kind::device, {"barriers"}, [&] { scripts.run(trial % 2 == 1); });
  }
}

struct Outputs {
  std::vector<double> reals;  // widening keeps every bit of a number
  std::vector<std::int32_t> words;
};

// A quarter of the systems lie near 1, a half anywhere in the type's range, subnormal numbers included, and
// a quarter mix scales. The draws depend on nothing but the problem.
template <class Real, class Element>
Outputs run_on_random_input(const Engine& engine, const generator::Problem& problem,
                            const generator::Config& config) {
  using Limits = std::numeric_limits<Real>;
  constexpr std::int64_t batch = 400;
  constexpr std::int64_t parts = std::is_same_v<Real, Element> ? 1 : 2;
  const std::int64_t n = problem.n();
  std::mt19937_64 random(n);
  const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  std::vector<Real> a;
  std::vector<Real> b;
  std::vector<std::int32_t> pivots;
  for (std::int64_t k = 0; k < batch; ++k) {
    const int scale =
        k % 2 == 0 ? 0 : between(Limits::min_exponent - Limits::digits, Limits::max_exponent - 4);
    const int spread = k % 4 == 2 ? Limits::max_exponent / 4 : 2;
    const auto entry = [&] {
      const double fraction = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())), -63);
      return static_cast<Real>(std::ldexp(fraction, scale + between(-spread, spread)));
    };
    std::generate_n(std::back_inserter(a), n * n * parts, entry);
    std::generate_n(std::back_inserter(b), n * problem[generator::field::nrhs] * parts, entry);
    for (int row = 1; row <= n; ++row) pivots.push_back(between(row, static_cast<int>(n)));
  }

  Buffer matrices(engine, a);
  Buffer vectors(engine, b);
  Buffer swaps(engine, pivots);
  Buffer info(engine, std::vector<std::int32_t>(batch));
  Arguments call{.batch = batch, .a = reinterpret_cast<Element*>(matrices.data())};
  const generator::Signature signature = generator::signature_of(problem);
  if (signature.find("pivots") != nullptr) call.pivots = swaps.data();
  if (signature.find("b") != nullptr) call.b = call.x = reinterpret_cast<Element*>(vectors.data());
  if (signature.info) call.info = info.data();
  detail::EngineAccess::plan(engine, problem, config).run(call);

  Outputs outputs;
  for (const Buffer<Real>* buffer : {&matrices, &vectors})
    std::ranges::copy(buffer->to_vector(), std::back_inserter(outputs.reals));
  for (const Buffer<std::int32_t>* buffer : {&swaps, &info})
    std::ranges::copy(buffer->to_vector(), std::back_inserter(outputs.words));
  return outputs;
}

TEST_CASE("a GPU and the host give the same bits (GPU only)" * doctest::skip(!on_gpu())) {
  constexpr std::array runs{run_on_random_input<float, float>, run_on_random_input<double, double>,
                            run_on_random_input<float, std::complex<float>>,
                            run_on_random_input<double, std::complex<double>>};
  const Engine gpu({.device = device()});
  const Engine host({.device = Device::host()});
  for (const std::string text :
       {"gesv f32 n=3 algorithm=cramer", "gesv c128 n=2 nrhs=2 algorithm=cramer",
        "gesv f64 n=6 keep_factors algorithm=unrolled", "getrs c64 n=4 op=adjoint algorithm=unrolled",
        "gesv f64 n=13 algorithm=registers", "getrf f32 n=20 algorithm=registers",
        "gesv c128 n=7 nrhs=6 keep_factors algorithm=registers", "gesv c64 n=9 algorithm=registers",
        "getrs f32 n=11 algorithm=registers", "getrf c64 n=19 algorithm=block"}) {
    CAPTURE(text);
    const generator::Problem problem = generator::parse_problem(text);
    const generator::Config config = generator::choose(problem, detail::EngineAccess::target(gpu)).config;
    const auto run = runs.at(static_cast<std::size_t>(problem.type()));
    const Outputs left = run(gpu, problem, config);
    const Outputs right = run(host, problem, config);
    CHECK(left.words == right.words);
    // The processors differ in the sign and payload that they give a NaN.
    const auto [first, other] = std::ranges::mismatch(left.reals, right.reals, [](double x, double y) {
      return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
    });
    CHECK(first - left.reals.begin() == std::ssize(left.reals));
    CHECK(std::ranges::count_if(left.reals, [](double x) { return std::isfinite(x); }) >
          std::ssize(left.reals) / 2);
  }
}

}  // namespace
}  // namespace shoal::test
