// The peers of one run. One that fails is reported on standard error and left out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure.hpp"
#include "peer.hpp"

namespace shoal::bench {

class Peers {
 public:
  Peers(const Settings& settings, const Engine& engine, const Arena& arena);

  [[nodiscard]] std::vector<PeerName> names() const;

  /// For each of names(), its fastest solver that is right, or else one that is wrong. Throws only if a peer
  /// leaves the GPU unusable.
  [[nodiscard]] std::vector<std::optional<Result>> time(const generator::Problem& problem,
                                                        const Workload& workload) const;

 private:
  struct Entry {
    PeerName name;
    std::unique_ptr<Peer> peer;
  };
  std::vector<Entry> entries_;
};

Result time_solver(const Workload& workload, const Solver& solver);

}  // namespace shoal::bench
