#include "forms.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

#include <fmt/format.h>

#include "arena.hpp"
#include "instruments.hpp"
#include "median.hpp"
#include "parallel.hpp"
#include "ratios.hpp"

namespace shoal::bench {
namespace {

using Doubles = std::vector<double>;

// Entry i of system k's two vectors is at i * count + k.
struct Numbers {
  const double* u;
  const double* v;
  long long count;
};

constexpr const char* from_two_vectors = R"(
struct Data { const double* u; const double* v; long long count; };
__device__ double matrix(const Data& d, long long k, int i, int j) {
  const double u = d.u[i * d.count + k];
  return fma(d.v[i * d.count + k], d.u[j * d.count + k], i == j ? u : d.v[j * d.count + k]);
}
__device__ double rhs(const Data& d, long long k, int i, int) { return d.v[i * d.count + k] - d.u[i * d.count + k]; }
)";

// The same functions in a kernel of their own, with a thread for each system and every access coalesced.
// It writes its first operand from the numbers in its second.
generator::Source assembly_kernel(int n) {
  return {{.name = "assemble", .threads = 128},
          fmt::format(R"(#include "base/arguments.cuh"
{1}
extern "C" __global__ void assemble(const shoal::device::Arguments all) {{
  const long long k = blockIdx.x * 128LL + threadIdx.x;
  if (k >= all.end) return;
  const double* const numbers = static_cast<const double*>(all.operands[1].data);
  const Data data{{numbers, numbers + {0} * all.end, all.end}};
  double entries[{0} * {0} + {0}];
#pragma unroll
  for (int e = 0; e < {0} * {0} + {0}; ++e) entries[e] = e < {0} * {0} ? matrix(data, k, e % {0}, e / {0}) : rhs(data, k, e % {0}, 0);
#pragma unroll
  for (int e = 0; e < {0} * {0} + {0}; ++e) static_cast<double*>(all.operands[0].data)[e * all.end + k] = entries[e];
}})",
                      n, from_two_vectors)};
}

double solve_ratio(const Doubles& a, const Doubles& b, const Doubles& x) {
  const auto matrix = [n = std::ssize(x)](const Doubles& entries) {
    reference::Matrix made(n, std::ssize(entries) / n);
    std::ranges::copy(entries, made.values().begin());
    return made;
  };
  return reference::solve_ratio(Type::f64, matrix(a), matrix(x), matrix(b));
}

class FormsBench {
 public:
  explicit FormsBench(int repeats) : repeats_(repeats) {
    fmt::print("{}; f64, nanoseconds a system\n", engine_.device_name());
  }

  void shifted(int n) {
    const std::int64_t count = count_for(n);
    const double* gammas = sides_ + n * count;
    const Arguments stored{.batch = count, .a = random_, .b = sides_, .x = x_, .info = arena_.info.data()};
    const double plain = time(engine_.plan(Gesv{.n = n}), stored);
    fmt::print("shifted n={:<3} plain {:.4g}", n, plain);
    figures_.values[fmt::format("shifted n={} plain ns", n)] = plain;
    for (const bool own : {false, true}) {
      Arguments arguments = stored;
      arguments.beta = -0.75;
      if (own) arguments.betas = gammas;
      const double taken = time(engine_.plan(Gesv{.n = n, .shifted = true}), arguments);
      fmt::print(", {} {:.4g} ({:+.1f}%)", own ? "a gamma each" : "one gamma", taken,
                 100 * (taken / plain - 1));
      figures_.values[fmt::format("shifted n={} {} ns", n, own ? "each" : "one")] = taken;
      check(count, [&](std::int64_t k) {
        Doubles a = read(random_ + k * n * n, n * n);
        const double beta = -0.75 * (own ? read(gammas + k, 1).front() : 1);
        for (int e = 0; e < n * n; ++e) a[e] = std::fma(beta, a[e], e % (n + 1) == 0 ? 1 : 0);
        return solve_ratio(a, read(sides_ + k * n, n), read(x_ + k * n, n));
      });
    }
    for (const double share : {1.0, 0.1}) {
      std::vector<std::int32_t> wanted(count);
      for (std::int32_t& one : wanted) one = std::bernoulli_distribution(share)(bits_) ? 1 : 0;
      const Buffer mask(engine_, wanted);
      Arguments arguments = stored;
      arguments.mask = mask.data();
      const double taken = time(engine_.plan(Gesv{.n = n, .masked = true}), arguments);
      fmt::print(", masked to {:.0f}% {:.4g}", 100 * share, taken);
      figures_.values[fmt::format("masked n={} {:.0f}% ns", n, 100 * share)] = taken;
    }
    end_row();
  }

  void assembled(int n) {
    const std::int64_t count = count_for(n + 1);
    auto* const stored = reinterpret_cast<double*>(arena_.work.data());
    const generator::Source source = assembly_kernel(n);
    const auto assemble = arena_.backend.load(source, arena_.backend.compiler().compile(source));
    device::Arguments launch{};
    launch.operands[0].data = stored;
    launch.operands[1].data = const_cast<double*>(random_);
    launch.end = count;
    const auto store = [&] { assemble->launch(launch, {.blocks = static_cast<int>(count / 128)}, {}); };
    const Layout layout = Layout::interleaved();
    const Plan solve = engine_.plan(Gesv{.n = n, .a = layout, .b = layout});
    const double alone = time(count, store);
    const double apart = time(count, [&] {
      store();
      solve.run(
          {.batch = count, .a = stored, .b = stored + count * n * n, .x = x_, .info = arena_.info.data()});
    });

    const Numbers numbers{random_, random_ + n * count, count};
    const double fused =
        time(engine_.plan(Gesv{.n = n, .x = layout, .assembly = {from_two_vectors, sizeof numbers, true}}),
             {.batch = count, .x = x_, .info = arena_.info.data(), .data = &numbers});
    check(count, [&](std::int64_t k) {
      return solve_ratio(read(stored + k, n * n, count), read(stored + count * n * n + k, n, count),
                         read(x_ + k, n, count));
    });
    fmt::print("assembled n={} two kernels {:.4g} (the first at {:.0f} GB/s), one {:.4g} ({:.2f}x)", n, apart,
               8.0 * n * (n + 3) / alone, fused, apart / fused);
    figures_.values[fmt::format("assembled n={} assembly GB/s", n)] = 8.0 * n * (n + 3) / alone;
    figures_.values[fmt::format("assembled n={} apart ns", n)] = apart;
    figures_.values[fmt::format("assembled n={} fused ns", n)] = fused;
    end_row();
  }

  void mixed(std::int64_t count, int least, int most) {
    std::vector<std::int32_t> orders(count);
    std::vector<std::int64_t> matrices{0};
    std::vector<std::int64_t> sides{0};
    for (std::int32_t& n : orders) {
      n = std::uniform_int_distribution(least, most)(bits_);
      matrices.push_back(matrices.back() + std::int64_t{n} * n);
      sides.push_back(sides.back() + n);
    }
    Buffer<double> a(engine_, matrices.back());
    const auto piece = static_cast<std::int64_t>(arena_.operand_bytes / sizeof(double));
    for (std::int64_t first = 0; first < matrices.back(); first += piece)
      Instruments(arena_.backend)
          .copy(a.data() + first, random_, std::min(piece, matrices.back() - first) * sizeof(double));
    const double uniform = uniform_batches(a.data(), orders, least, most);

    static_cast<void>(engine_.plan(Gesv{}, {.orders = orders}));
    const auto start = std::chrono::steady_clock::now();
    const Plan plan = engine_.plan(Gesv{}, {.orders = orders});
    const std::chrono::duration<double, std::milli> grouping = std::chrono::steady_clock::now() - start;
    const double taken =
        time(plan, {.batch = count, .a = a.data(), .b = sides_, .x = x_, .info = arena_.info.data()});
    check(count, [&](std::int64_t k) {
      const int n = orders[k];
      return solve_ratio(read(a.data() + matrices[k], n * n), read(sides_ + sides[k], n),
                         read(x_ + sides[k], n));
    });
    fmt::print(
        "mixed n={}..{}, {} systems: uniform batches {:.4g}, one plan {:.4g} ({:+.1f}%), grouped in {:.0f} "
        "ms",
        least, most, count, uniform, taken, 100 * (taken / uniform - 1), grouping.count());
    const std::string batch = fmt::format("mixed n={}..{} batch={}", least, most, count);
    figures_.values[batch + " uniform ns"] = uniform;
    figures_.values[batch + " plan ns"] = taken;
    figures_.values[batch + " grouping ms"] = grouping.count();
    end_row();
  }

  [[nodiscard]] const Figures& figures() const { return figures_; }

 private:
  [[nodiscard]] std::int64_t count_for(int n) const {
    return static_cast<std::int64_t>(arena_.operand_bytes / sizeof(double)) / n / n / 256 * 256;
  }

  // A launch for each order, one after another, so that none finds its systems in the L2 cache.
  double uniform_batches(const double* a, const std::vector<std::int32_t>& orders, int least, int most) {
    detail::parallel_for(most - least + 1, detail::hardware_threads(), [&](std::size_t i) {
      static_cast<void>(engine_.plan(Gesv{.n = least + static_cast<std::int64_t>(i)}));
    });
    std::vector<std::pair<Plan, Arguments>> launches;
    std::int64_t side = 0;
    std::int64_t system = 0;
    for (std::int64_t n = most; n >= least; --n) {
      const std::int64_t count = std::ranges::count(orders, n);
      launches.emplace_back(engine_.plan(Gesv{.n = n}), Arguments{.batch = count,
                                                                  .a = a,
                                                                  .b = sides_ + side,
                                                                  .x = x_ + side,
                                                                  .info = arena_.info.data() + system});
      a += count * n * n;
      side += count * n;
      system += count;
    }
    return time(system, [&] {
      for (const auto& [plan, arguments] : launches) plan.run(arguments);
    });
  }

  // So that an earlier answer cannot pass for this one.
  double time(std::int64_t count, const std::function<void()>& work) {
    arena_.backend.zero(reinterpret_cast<std::int32_t*>(x_), arena_.operand_bytes / sizeof(std::int32_t), {});
    return 1e9 / static_cast<double>(count) *
           median_seconds(
               arena_.backend, repeats_, [](int) {}, [&](int) { work(); });
  }
  double time(const Plan& plan, const Arguments& arguments) {
    return time(arguments.batch, [&] { plan.run(arguments); });
  }

  [[nodiscard]] Doubles read(const double* first, int count, std::int64_t step = 1) const {
    Doubles values(count);
    Instruments(arena_.backend).gather(values.data(), first, sizeof(double), step * sizeof(double), count);
    return values;
  }

  void check(std::int64_t count, const std::function<double(std::int64_t)>& ratio_of) {
    constexpr std::int64_t samples = 200;
    for (std::int64_t i = 0; i < samples; ++i)
      worst_ = reference::worse(worst_, ratio_of((count - 1) * i / (samples - 1)));
  }

  void end_row() {
    fmt::print("; worst ratio {:.1f}\n", worst_);
    figures_.right &= std::exchange(worst_, 0) < reference::ratio_limit;
  }

  int repeats_;
  Engine engine_;
  Arena arena_{engine_};
  const double* random_ = arena_.random();
  const double* sides_ = random_ + arena_.operand_bytes / sizeof(double);
  double* x_ = reinterpret_cast<double*>(arena_.work.data() + arena_.operand_bytes);
  std::mt19937_64 bits_{7};
  double worst_ = 0;
  Figures figures_{.card = engine_.device_name()};
};

}  // namespace

Figures report_forms(int repeats) {
  FormsBench bench(repeats);
  for (const int n : {3, 8, 16, 54}) bench.shifted(n);
  for (const int n : {6, 8}) bench.assembled(n);
  bench.mixed(1'000'000, 2, 32);
  bench.mixed(100'000, 33, 64);
  return bench.figures();
}

}  // namespace shoal::bench
