#include "two_kernels.hpp"

#include <fmt/format.h>

#include "emit/draft.hpp"
#include "method/method.hpp"
#include "plan/engine_access.hpp"
#include "problem/signature.hpp"

namespace shoal::generator {
namespace {

using test::TwoKernels;

// The first threads of a block take a system each. `m` is its [A b], by columns.
Draft draft(int threads, int systems, std::string_view work) {
  return {.headers = {"base/options.cuh"},
          .function = "Kernel::run",
          .members = fmt::format(R"(
  template <class K>
  static SHOAL_DEVICE void run(const Arguments& arguments) {{
    constexpr int n = {0};
    const Index own = static_cast<Index>(block_index()) * {1} + thread_index();
    const Index k = arguments.first + own;
    if (thread_index() >= {1} || k >= arguments.end) return;
    const auto entries = [&](int operand) {{
      return static_cast<double*>(arguments.operands[operand].data) + k * arguments.operands[operand].stride;
    }};
    double* const m = reinterpret_cast<double*>(arguments.handed) + own * n * (n + 1);
    {2}
  }}
)",
                                 TwoKernels::n, systems, work),
          .entry = {.name = {}, .threads = threads, .sharing = BySystems{.systems = systems}}};
}

constexpr std::string_view elimination = R"(
    for (int e = 0; e < n * (n + 1); ++e) m[e] = e < n * n ? entries(At::a)[e] : entries(At::b)[e - n * n];
    for (int step = 0; step < n; ++step)
      for (int j = step + 1; j <= n; ++j)
        for (int i = step + 1; i < n; ++i) m[j * n + i] -= m[step * n + i] / m[step * n + step] * m[j * n + step];
)";

constexpr std::string_view substitution = R"(
    double* const x = entries(At::x);
    for (int i = n - 1; i >= 0; --i) {
      double sum = m[n * n + i];
      for (int j = i + 1; j < n; ++j) sum -= m[j * n + i] * x[j];
      x[i] = sum / m[i * n + i];
    }
)";

class InTwoKernels final : public Method {
 public:
  constexpr InTwoKernels() : Method(Algorithm::unrolled) {}

  [[nodiscard]] Choice choose(const Problem& /*problem*/, const Target& /*target*/) const override {
    const Mapping mapping{.algorithm = algorithm(), .threads = 32, .systems = 32};
    return {OwnConfig{mapping, "two kernels", {}}, "There is no other."};
  }
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override {
    return {choose(problem, target).config};
  }
  // Their grids differ.
  [[nodiscard]] Source emit(const Problem& problem, const Config& /*config*/) const override {
    return write_source(problem, {draft(32, 32, elimination), draft(64, 8, substitution)},
                        TwoKernels::handed_bytes);
  }
};

Signature signature(const Problem& problem) {
  const std::int64_t n = problem.n();
  return {.operands = {matrix_shape(problem, field::a, n, n, Use::read),
                       matrix_shape(problem, field::b, n, 1, Use::read),
                       matrix_shape(problem, field::x, n, 1, Use::written)}};
}

constexpr InTwoKernels in_two_kernels;
constexpr const Method* methods[] = {&in_two_kernels};
constexpr Key keys[] = {{&field::n}, {&field::a}, {&field::b}, {&field::x}};
constexpr Operation toy{
    .name = "toy", .family = "toy", .fields = {keys}, .signature = signature, .methods = methods};

}  // namespace
}  // namespace shoal::generator

namespace shoal::test {

generator::Problem TwoKernels::problem() { return {generator::toy, Type::f64, n}; }

Plan TwoKernels::plan(const Engine& engine) { return detail::EngineAccess::plan(engine, problem()); }

}  // namespace shoal::test
