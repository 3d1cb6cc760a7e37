#include "emit/header.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <vector>

#include <fmt/ranges.h>

#include "emit/spelling.hpp"
#include "headers.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"
#include "rounding.hpp"
#include "team/in_team.hpp"
#include "words.hpp"

namespace shoal::generator {
namespace {

void check_embeddable(const Problem& problem) {
  if (problem.n() == 0 || problem[field::nrhs] == 0 || !work_of(problem))
    refuse("'{}' is empty, and has no header", abbreviated(to_text(problem)));
  if (forms_matrix(problem) || problem[field::masked] || problem[field::mixed])
    refuse("a header is not shifted, masked, mixed or assembled: the kernel that calls it makes the matrix");
  if (problem[field::algorithm] == Algorithm::block)
    refuse("a header is for a thread or lanes, not for algorithm=block");
  if (const int limit = order_limit(Algorithm::registers, problem); problem.n() > limit)
    refuse("n is {}, but a warp holds this problem only to order {}{}: use a plan", problem.n(), limit,
           problem.has(field::m) ? fmt::format(" where m is {}", problem[field::m]) : "");
  for (const Shape& shape : signature_of(problem).operands) {
    const Layout::Kind kind = shape.layout.kind();
    if (kind != Layout::Kind::column_major && kind != Layout::Kind::row_major)
      refuse("{} is {}, but a header takes one system: make it column-major or row-major", shape.name,
             name(kind));
    if (is_open(shape.layout))
      refuse("the leading dimension of {} is open, but a header has it compiled in", shape.name);
  }
}

// The planner's favourite comes first. A card without tensor cores is the last to prefer a block, and one
// with FP64 at full rate has the usual teams.
TeamConfig team_for(const Problem& problem, std::optional<int> lanes) {
  const Target target{.sm = 70};
  Problem in_lanes = problem;
  if (!std::holds_alternative<TeamConfig>(choose(problem, target).config))
    in_lanes.set(field::algorithm, Algorithm::registers);
  std::set<int> offered;
  for (Config& candidate : candidates(in_lanes, target)) {
    auto* config = std::get_if<TeamConfig>(&candidate);
    if (config == nullptr || !std::has_single_bit(static_cast<unsigned>(config->lanes))) continue;
    offered.insert(config->lanes);
    if (config->lanes != lanes.value_or(config->lanes)) continue;
    config->threads = config->lanes;
    config->staging = Staging::none;
    return *config;
  }
  refuse("lanes is {}, but '{}' takes {}", *lanes, to_text(problem), fmt::join(offered, " or "));
}

constexpr bool is_letter(char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; }
constexpr bool fits_a_name(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; }

// C++20's keywords, and the two names that it keeps at global scope.
constexpr std::string_view reserved_names =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit "
    "continue decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "private protected public register reinterpret_cast requires return short signed sizeof static "
    "static_assert static_cast struct switch template this thread_local throw true try typedef typeid "
    "typename union unsigned using virtual void volatile wchar_t while xor xor_eq main std";

std::string namespace_for(const Problem& problem, const HeaderOptions& options) {
  if (const auto& given = options.name) {
    if (given->empty() || !is_letter(given->front()) || !std::ranges::all_of(*given, fits_a_name))
      refuse("the name '{}' must be a letter followed by letters, digits and underscores", *given);
    if (std::ranges::count(split(reserved_names, " "), *given) > 0)
      refuse("the name '{}' is reserved in C++, and cannot be the header's namespace", *given);
    return *given;
  }
  const std::string text = to_text(problem) + (options.lanes ? fmt::format(" lanes={}", *options.lanes) : "");
  std::string made = "shoal_";
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '=' || is_letter(text[i + 1])) made += fits_a_name(text[i]) ? text[i] : '_';
  }
  return made;
}

// Does what the preprocessor would with the templates' includes, and moves them to another namespace.
class Inliner {
 public:
  Inliner(std::string space, bool for_host) : space_(std::move(space)), for_host_(for_host) {}

  void include(std::string_view file) {
    if (file == "base/intrinsics.cuh")
      file = for_host_ ? "base/host_intrinsics.cuh" : "base/cuda_intrinsics.cuh";
    if (!included_.insert(file).second) return;
    for (const std::string_view line : split(templates::find_header(file)->text, "\n")) add(line);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] std::string undefinitions() const {
    std::string lines;
    for (const std::string_view macro : macros_) lines += fmt::format("#undef {}\n", macro);
    return lines;
  }

 private:
  void add(std::string_view line) {
    if (line.starts_with("#include")) return include(split(line, "\"")[1]);
    if (line.starts_with("#define SHOAL_")) macros_.insert(split(line, " (")[1]);
    const std::size_t start = line.find_first_not_of(' ');
    if (start == std::string_view::npos || line.substr(start).starts_with("//") || line == "#pragma once")
      return;
    constexpr std::string_view own = "shoal::device";
    std::string moved(line);
    if (const std::size_t at = moved.find(own); at != std::string::npos)
      moved.replace(at, own.size(), space_);
    text_.append(moved) += '\n';
  }

  std::string space_;
  bool for_host_;
  std::set<std::string_view> included_;
  std::set<std::string_view> macros_;
  std::string text_;
};

struct Function {
  std::vector<std::string> parameters;
  std::string body;
};

void pass_operands(const Problem& problem, Function& function) {
  // Only a complex problem shows which operands are always real.
  const Signature signature = signature_of(Problem(problem).set(Type::c128));
  for (const Shape& shape : signature.operands) {
    if (shape.optional) continue;
    const std::string_view type = shape.element == ElementType::i32   ? "int"
                                  : shape.element == ElementType::f64 ? "Real"
                                                                      : "Element";
    function.parameters.push_back(fmt::format("{}{}{} {}", shape.written ? "" : "const ", type,
                                              shape.one_number ? '&' : '*', shape.name));
    function.body +=
        fmt::format("  arguments.operands[detail::Kernel::At::{0}].data = const_cast<{1}*>({2}{0});\n",
                    shape.name, type, shape.one_number ? "&" : "");
  }
  if (!signature.alpha) return;
  function.parameters.emplace_back("Element alpha");
  function.body += is_complex(problem.type()) ? "  arguments.alpha = {alpha.re, alpha.im};\n"
                                              : "  arguments.alpha = {alpha, 0};\n";
}

std::string function_text(const Problem& problem, int lanes) {
  const bool has_info = signature_of(problem).info;
  const std::string_view result = has_info ? " info" : "";
  Function function{{}, "  detail::Arguments arguments{};\n"};
  if (has_info) function.body += "  int info = 0;\n  arguments.info = &info;\n";
  if (lanes == 32) function.body += fmt::format("  if (!active) return{};\n", result);
  pass_operands(problem, function);
  if (lanes > 1) {
    function.parameters.insert(function.parameters.end(), {"Scratch& scratch", "bool active = true"});
    function.body += "  arguments.workspace.data = scratch.bytes;\n";
  }
  return fmt::format(R"(SHOAL_DEVICE {0} {1}({2}) {{
{3}  arguments.end = {4};
  arguments.nrhs = nrhs;
  detail::Team<lanes>::barrier();
  detail::{1}<detail::Kernel>(arguments);
  detail::Team<lanes>::barrier();
  return{5};
}}
)",
                     has_info ? "int" : "void", problem.operation().name,
                     fmt::join(function.parameters, ", "), function.body, lanes > 1 ? "active" : "1", result);
}

// The teams of a warp use the same place in their scratch together, and must find it in different banks.
std::string scratch_struct(const Problem& problem, int lanes, const Tiles& tiles) {
  if (lanes == 1) return "";
  const int run = std::clamp(lanes * element_bytes(problem.type()), 16, 128);
  return fmt::format("\nstruct alignas(16) Scratch {{\n  unsigned char bytes[{}];\n}};\n",
                     tiles.bytes == 0 ? 16 : odd_multiple(tiles.bytes, run));
}

std::string how_to_call(int lanes) {
  if (lanes == 1) return "// One thread solves a system. Its operands may be local arrays.\n";
  return fmt::format(
      R"(// {} neighbouring lanes solve a system, and give the same arguments. Its matrices are in shared or global
// memory, and the team has a Scratch of its own in shared memory. All 32 lanes of a warp call together, so
// blockDim.x must be a multiple of 32, and a team with no system gives active = false.
)",
      lanes);
}

}  // namespace

DeviceHeader emit_header(const Problem& problem, const HeaderOptions& options) {
  const auto* method = dynamic_cast<const InTeam*>(method_for(problem.operation(), Algorithm::registers));
  if (method == nullptr)
    refuse("{} has no header: no team holds a whole system of it in registers", problem.operation().name);
  check_embeddable(problem);
  const auto team = method->needs(problem);
  DeviceHeader header{
      .name = namespace_for(problem, options), .text = {}, .config = team_for(problem, options.lanes)};
  const int lanes = header.config.lanes;
  // A loop over panels would index a thread's local arrays at run time, and so put them in memory.
  constexpr int registers_for_operands = 200;
  if (lanes == 1 &&
      (team->entries(1) + team->rows * team->nrhs) * team->bytes() <= 4 * registers_for_operands)
    team->widest_panel = std::max(max_panel, static_cast<int>(team->nrhs));
  const Tiles tiles = plan_tiles(*team, header.config);
  Inliner inliner(header.name + "::detail", options.for_host);
  inliner.include(team->header);
  header.text = fmt::format(
      R"(// '{problem}' for your own kernels, from `shoal emit --header`. Its interface is at the end.
// It needs C++17, and is under Shoal's BSD 3-Clause licence.
#pragma once

{templates}
namespace {name}::detail {{

struct Kernel : KernelDefaults {{
  static constexpr bool embedded = true;
  static constexpr bool masked = {masked};
{members}}};

}}  // namespace {name}::detail

namespace {name} {{

using Element = detail::Kernel::Element;
using Real = detail::RealOf<Element>;
constexpr int m = {m};
constexpr int n = {n};
constexpr int nrhs = {nrhs};
constexpr int lanes = {lanes};
{scratch}
{how}{function}
}}  // namespace {name}

{undefinitions})",
      fmt::arg("problem", to_text(problem)), fmt::arg("name", header.name),
      fmt::arg("templates", inliner.text()), fmt::arg("masked", lanes > 1 && lanes < 32),
      fmt::arg("members", problem_members(problem) + team_members(*team, header.config, tiles)),
      fmt::arg("m", rows_of(problem)), fmt::arg("n", problem.n()), fmt::arg("nrhs", team->nrhs),
      fmt::arg("lanes", lanes), fmt::arg("scratch", scratch_struct(problem, lanes, tiles)),
      fmt::arg("how", how_to_call(lanes)), fmt::arg("function", function_text(problem, lanes)),
      fmt::arg("undefinitions", inliner.undefinitions()));
  return header;
}

}  // namespace shoal::generator
