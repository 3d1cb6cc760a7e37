#include "tuning/decide.hpp"

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "problem/text.hpp"

namespace shoal::generator {
namespace {

std::optional<Config> resolve(const TuningEntry& entry, const Problem& problem, const Target& target) {
  for (const Config& config : candidates(problem, target)) {
    if (to_text(config) == entry.config) return config;
  }
  return std::nullopt;
}

}  // namespace

Decision decide(const Problem& problem, const Target& target, std::string_view device,
                const Tunings& tunings) {
  const Choice formula = choose(problem, target);
  const std::string key = tuning_key(problem);
  std::string ignored;
  const auto explained = [&](const std::string& reason) {
    return ignored.empty() ? reason : ignored + ' ' + reason;
  };
  const auto consult = [&](const Tuning& table, std::string_view name) -> std::optional<Decision> {
    const std::optional<TuningEntry> entry = table.find(name, key);
    if (!entry) return std::nullopt;
    const std::optional<Config> config = resolve(*entry, problem, target);
    if (!config) {
      ignored += fmt::format("{}The entry for '{}' in {} is ignored, as '{}' is not a candidate.",
                             ignored.empty() ? "" : " ", key, table.name(), entry->config);
      return std::nullopt;
    }
    const std::string beside = *config == formula.config
                                   ? "The formula agrees. " + formula.reason
                                   : fmt::format("The formula would take '{}'.", to_text(formula.config));
    return Decision{
        .config = *config,
        .reason = explained(fmt::format("It was tuned for {}, in {}. {}", name, table.name(), beside)),
        .ignored = ignored,
        .stored = &table == tunings.shipped ? std::nullopt : entry,
        .file = &table == tunings.shipped ? "" : table.name()};
  };
  for (const Tuning& table : tunings.stored) {
    if (auto decision = consult(table, device)) return std::move(*decision);
  }
  if (auto decision = consult(*tunings.shipped, target.name())) return std::move(*decision);
  return {.config = formula.config, .reason = explained(formula.reason), .ignored = ignored};
}

Decision decide(const Problem& problem, const Target& target) {
  return decide(problem, target, target.name(), {});
}

std::optional<std::string> fault_of(const TuningEntry& entry) {
  try {
    const Target target = entry.device == host_device ? Target{} : Target::parse(entry.device);
    const std::optional<Problem> work = work_of(parse_problem(entry.problem));
    if (!work) return "the problem needs no kernel";
    if (tuning_key(*work) != entry.problem)
      return fmt::format("the problem must be written '{}'", tuning_key(*work));
    if (!resolve(entry, *work, target)) return fmt::format("'{}' is not a candidate", entry.config);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace shoal::generator
