// Takes a job through a plan one chunk at a time: read, solve, refine, judge, write.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <shoal/group.hpp>

#include "array_files.hpp"
#include "job.hpp"

namespace shoal::command {

/// Without `b`, it is A times a vector of ones. Either output may be null.
struct Files {
  Array* a = nullptr;
  Array* b = nullptr;
  OutputFile* x = nullptr;
  OutputFile* info = nullptr;
  bool x_replaces_b = false;  // then a singular system's B is written in place of NaN
};

struct Failures {
  std::int64_t count = 0;
  std::vector<std::int64_t> first;  // the indices of the first few
};

struct Worst {
  double value = 0;
  std::int64_t system = 0;
};

/// A system is singular, or else not finite, or else counts towards the worst residual and error. Its
/// condition is judged apart from that, where the job asks for rcond and A is finite.
struct Tally {
  Failures singular;
  Failures not_finite;
  Failures ill_conditioned;    // rcond < eps, which takes in the singular ones
  std::optional<Worst> rcond;  // the least
  std::optional<Worst> residual;
  std::optional<Worst> error;  // from the known solution, where there is no B
};

void record(Failures& failures, std::int64_t system);
/// Keeps the largest.
void record(std::optional<Worst>& worst, double value, std::int64_t system);
void record_condition(Tally& tally, double rcond, double eps, std::int64_t system);

/// `plan` is for `job.chunk`, and the arrays are loaded.
Tally run_job(const Job& job, const Files& files, const Group& group, const Plan& plan);

}  // namespace shoal::command
