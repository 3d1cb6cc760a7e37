// What `shoal doctor` has found so far, and its examinations.
#pragma once

#include <string>
#include <vector>

#include "report.hpp"

namespace shoal::command {

struct Findings {
  struct Fault {
    std::string message;  // what is wrong, then what to do
    bool blocking;        // no GPU can solve until it is mended
  };

  Report report;
  std::vector<Fault> faults;
  bool cache_only = false;

  void block(std::string message) { faults.push_back({std::move(message), true}); }
  void warn(std::string message) { faults.push_back({std::move(message), false}); }
};

/// The SHOAL_* variables and the cache folders. It changes no file.
void examine_settings(Findings& findings);

/// The tuning files, and whether their entries still name candidates.
void examine_tuning(Findings& findings);

/// The driver, the GPUs and both compilers, each with a trial that bypasses the caches; the GPUs' routes.
void examine_devices(Findings& findings);

/// The libraries for a large matrix, and the MPI module. None is needed, so a missing one is no fault.
void examine_libraries(Findings& findings);

}  // namespace shoal::command
