// The family's methods. Each lists the kernels that suit a problem, the best first.
#pragma once

#include <string>
#include <vector>

#include "band/band.hpp"
#include "block/regions.hpp"
#include "emit/draft.hpp"
#include "method/method.hpp"

namespace shoal::generator::band {

struct Option {
  Mapping mapping;
  std::string text;  // for tuning files, after the algorithm, the lanes and the threads
  std::string reason;
  Draft draft;  // less the members that all of the family's kernels have
  bool compiles_length = false;
};

using Options = std::vector<Option>;

class Listed final : public Method {
 public:
  using Takes = bool (*)(const Problem&);
  using List = Options (*)(const Problem&);

  /// Those of the list that a card has no room for are left out.
  constexpr Listed(Algorithm algorithm, List list, Takes takes = nullptr, Takes is_quickest = nullptr)
      : Method(algorithm), list_(list), takes_(takes), is_quickest_(is_quickest) {}

  [[nodiscard]] int limit(const Problem& problem) const override;
  [[nodiscard]] bool prefers(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Choice choose(const Problem& problem, const Target& target) const override;
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Source emit(const Problem& problem, const Config& config) const override;

 private:
  [[nodiscard]] Options options(const Problem& problem, const Target& target) const;

  List list_;
  Takes takes_;
  Takes is_quickest_;
};

extern const Listed band_by_thread;
extern const Listed band_by_lanes;
extern const Listed substitution_by_thread;
extern const Listed shared_by_block;
extern const Listed tridiagonal_by_block;
extern const Listed blocks_by_thread;
extern const Listed blocks_by_lanes;

/// The kernels of shared_by_block, if it takes the problem.
Options shared_options(const Problem& problem);
bool shared_is_quickest(const Problem& problem);

/// The registers of one element.
inline int words_of(const Problem& problem) { return element_bytes(problem.type()) / 4; }

/// Whether neighbouring systems, or lines, have their b side by side in memory.
bool systems_adjacent(const Problem& problem);

/// The device's K::Window: how a team holds the rows that it is eliminating.
struct Window {
  int lanes = 1;
  int width = 1;  // right-hand sides at once
  int run = 1;    // steps whose loads go together
  bool repeats = false;

  [[nodiscard]] int slots(const Band& band) const;
  /// The elements that each thread leaves in scratch memory, at that order.
  [[nodiscard]] std::int64_t kept(const Band& band, std::int64_t n) const;
  [[nodiscard]] std::string members(const Band& band) const;
};

/// Whether one thread has the registers for the problem's window.
bool thread_holds_window(const Problem& problem);
/// And for all of its rows.
bool thread_holds_whole(const Problem& problem);

/// The longest that a kernel for `length` serves, with scratch memory there. Few kernels then serve all
/// lengths.
std::int64_t capacity_for(std::int64_t length, bool in_workspace);

/// Gives a kernel its regions of shared memory, and scratch memory: in a workspace, or else over the regions.
void add_memory(Draft& draft, std::vector<Region> regions, std::int64_t scratch_bytes, bool in_workspace);

}  // namespace shoal::generator::band
