#include "band/methods.hpp"

#include <algorithm>
#include <bit>
#include <cctype>

#include "emit/spelling.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::generator::band {
namespace {

Config config_of(const Option& option) {
  const Mapping& mapping = option.mapping;
  return OwnConfig{.mapping = mapping,
                   .text = fmt::format("{} lanes={} threads={}{}", name(mapping.algorithm), mapping.lanes,
                                       mapping.threads, option.text),
                   .parameters = option};
}

// A packed leading dimension follows from sizes that may come with the launch, so it is not compiled in.
std::string operand_members(const Problem& problem) {
  std::string text;
  for (Shape shape : signature_of(problem).operands) {
    if (shape.name == "mask") continue;
    std::string own(shape.name);
    own.front() = static_cast<char>(std::toupper(own.front()));
    shape.rows = shape.columns = 0;
    text += operand_struct(own, shape, {}, {constant("int at", fmt::format("At::{}", shape.name))});
  }
  return text;
}

}  // namespace

Options Listed::options(const Problem& problem, const Target& target) const {
  Options all = list_(problem);
  std::erase_if(
      all, [&](const Option& option) { return option.draft.entry.shared_bytes > target.shared_bytes(); });
  return all;
}

int Listed::limit(const Problem& problem) const {
  return takes_ == nullptr || takes_(problem) ? Method::limit(problem) : 0;
}

bool Listed::prefers(const Problem& problem, const Target& target) const {
  return (is_quickest_ == nullptr || is_quickest_(problem)) && !options(problem, target).empty();
}

Choice Listed::choose(const Problem& problem, const Target& target) const {
  const Options all = options(problem, target);
  if (all.empty())
    refuse("'{}' needs more shared memory than {} has: use algorithm=automatic", to_text(problem),
           target.name());
  return {config_of(all.front()), all.front().reason};
}

std::vector<Config> Listed::candidates(const Problem& problem, const Target& target) const {
  std::vector<Config> found;
  for (const Option& option : options(problem, target)) found.push_back(config_of(option));
  return found;
}

Source Listed::emit(const Problem& problem, const Config& config) const {
  const auto& option = std::any_cast<const Option&>(std::get<OwnConfig>(config).parameters);
  Draft draft = option.draft;
  draft.entry.threads = option.mapping.threads;
  draft.any_size = !problem.has(count) && !option.compiles_length;
  draft.members = constant("int length", option.compiles_length ? problem.n() : 0) +
                  constant("int nrhs", has_many_rhs(problem) ? 0 : problem[field::nrhs]) +
                  constant("int threads", option.mapping.threads) +
                  constant("int systems", option.mapping.systems) + operand_members(problem) + draft.members;
  if (!problem.has(count)) {
    const Band band(problem);
    draft.members +=
        constant("int kl", band.below) + constant("int ku", band.above) +
        constant("bool periodic", problem[periodic]) +
        fmt::format("  using Matrix = {};\n",
                    problem.has(kl) ? fmt::format("Banded<Kernel, View<Kernel, A>, {}>", band.spare_rows)
                                    : "Tridiagonal<Kernel>");
  }
  return write_source(problem, {draft});
}

bool systems_adjacent(const Problem& problem) {
  const Layout::Kind kind = problem[field::b].kind();
  return kind == Layout::Kind::interleaved || (kind == Layout::Kind::row_major && problem[lines] > 1);
}

std::int64_t capacity_for(std::int64_t length, bool in_workspace) {
  return in_workspace ? static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(length)))
                      : padded_order(length);
}

void add_memory(Draft& draft, std::vector<Region> regions, std::int64_t scratch_bytes, bool in_workspace) {
  if (in_workspace) regions.push_back(array_of<int>("SlotNumber", 1));
  const RegionPlan plan = lay_out(std::move(regions), 0);
  // A source stands for its launches too, so it must state the size.
  draft.members +=
      plan.members + constant("bool in_workspace", in_workspace) +
      fmt::format("  struct Scratch {{ static constexpr Index offset = 0, bytes = {}; }};\n", scratch_bytes);
  draft.entry.workspace_bytes = in_workspace ? scratch_bytes : 0;
  draft.entry.shared_bytes =
      static_cast<int>(std::clamp<std::int64_t>(in_workspace ? 0 : scratch_bytes, plan.end, INT32_MAX));
}

}  // namespace shoal::generator::band
