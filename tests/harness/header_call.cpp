#include "header_call.hpp"

#include <string>

#include <fmt/ranges.h>

#include "device.hpp"
#include "emit/header.hpp"

namespace shoal::test {

Recipe calling_header(const Problem& problem, std::optional<int> lanes) {
  constexpr int threads = 64;
  generator::DeviceHeader header =
      generator::emit_header(problem, {.name = "own", .lanes = lanes, .for_host = !on_gpu()});
  const generator::Signature signature = signature_of(problem);
  std::vector<std::string> arguments;
  std::string numbers;
  std::string reports;
  for (const generator::Shape& shape : signature.operands) {
    if (shape.optional) continue;
    const std::string_view type = shape.element == ElementType::i32                          ? "int"
                                  : shape.element == generator::element_type(problem.type()) ? "Element"
                                                                                             : "Real";
    const std::string address = fmt::format(
        "(static_cast<{0}*>(all.operands[{1}].data) + k * all.operands[{1}].stride)", type, arguments.size());
    arguments.push_back(shape.one_number ? fmt::format("own_{}", shape.name) : address);
    if (!shape.one_number) continue;
    numbers += fmt::format("{} {};", type, arguments.back());
    reports += fmt::format("*{} = {};", address, arguments.back());
  }
  if (signature.alpha) arguments.emplace_back("detail::converted<Element>(all.alpha)");
  if (signature.info)
    reports +=
        "if (all.info) all.info[k] = info; if (all.failures && info) detail::atomic_increment(all.failures);";
  const int teams = threads / header.config.lanes;
  if (teams < threads)
    arguments.emplace_back("reinterpret_cast<Scratch*>(detail::shared_memory())[team], active");
  header.config.threads = threads;

  generator::Source source;
  source.name = "user";
  source.threads = threads;
  source.sharing = generator::BySystems{.systems = teams};
  const generator::Shape& a = signature.operands.front();
  const Index scratch = a.rows * a.columns * generator::element_bytes(a.element) + 64 * a.rows + 512;
  source.shared_bytes = teams < threads ? static_cast<int>(teams * scratch) : 0;
  source.text = fmt::format(R"({0}
using namespace own;
extern "C" __global__ void user(const detail::Arguments all) {{
  const int team = detail::thread_index() / lanes;
  const long long k = all.first + detail::block_index() * {1} + team;
  const bool active = k < all.end;
  if (lanes == 1 && !active) return;
  {2}
  {3}own::{4}({5});
  if (!active || detail::thread_index() % lanes != lanes - 1) return;
  {6}
}})",
                            header.text, teams, numbers, signature.info ? "const int info = " : "",
                            problem.operation().name, fmt::join(arguments, ", "), reports);
  return {.problem = problem, .config = header.config, .source = source};
}

}  // namespace shoal::test
