#include "emit/emit.hpp"

#include "emit/draft.hpp"
#include "emit/spelling.hpp"
#include "method/method.hpp"

namespace shoal::generator {
namespace {

Source emit_order_zero(const Problem& problem, int threads) {
  std::string answers;
  for (const Shape& shape : signature_of(problem).operands) {
    if (!shape.when_empty) continue;
    answers += fmt::format("    report_number(arguments.operands[At::{}], k, from_real<{}>({}));\n",
                           shape.name, element_name(shape.element), *shape.when_empty);
  }
  const std::string members =
      constant("int threads", threads) +
      fmt::format("  static SHOAL_DEVICE void answer(const Arguments& arguments, Index k) {{\n{}  }}\n",
                  answers);
  return write_source(problem, {{.headers = {"team/order_zero.cuh"},
                                 .function = "order_zero",
                                 .members = members,
                                 .entry = {.name = {}, .threads = threads, .sharing = BySystems{threads}}}});
}

}  // namespace

Source emit(const Problem& problem, const Config& config) {
  const Mapping mapping = mapping_of(config);
  if (problem.n() == 0) return emit_order_zero(problem, mapping.threads);
  return method_for(problem.operation(), mapping.algorithm)->emit(problem, config);
}

}  // namespace shoal::generator
