// The configuration that a plan uses: the user's tuning, else the shipped table, else the formula.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "method/config.hpp"
#include "tuning/tuning.hpp"

namespace shoal::generator {

/// How entries name the host back end.
inline constexpr std::string_view host_device = "host";

struct Tunings {
  std::vector<Tuning> stored = {};  // the first that has a usable entry decides
  const Tuning* shipped = &shipped_tuning();
};

struct Decision {
  Config config;
  std::string reason = {};                 // sentences for `shoal explain`, those of `ignored` among them
  std::string ignored = {};                // a sentence for each entry that was passed over
  std::optional<TuningEntry> stored = {};  // the entry that decided, if it is the user's
  std::string file = {};                   // that holds it
};

/// `device` is the target's name or host_device. The host has stored entries of its own, but follows the
/// shipped ones of the target that it stands in for. Depends on nothing but its arguments. Needs n > 0.
Decision decide(const Problem& problem, const Target& target, std::string_view device,
                const Tunings& tunings);

/// With only what ships.
Decision decide(const Problem& problem, const Target& target);

/// Why an entry would never be used; nothing if it would.
std::optional<std::string> fault_of(const TuningEntry& entry);

}  // namespace shoal::generator
