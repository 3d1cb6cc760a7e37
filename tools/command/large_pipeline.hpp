// Takes a job through shoal::large one system at a time, with the steps and the tally of pipeline.hpp.
#pragma once

#include <functional>

#include <shoal/large.hpp>

#include "pipeline.hpp"

namespace shoal::command {

/// Collective. `open_outputs` is called once on every rank, before anything is written, and may then give
/// `files` its outputs.
Tally run_large_job(const Job& job, const Files& files, const large::Grid& grid,
                    const std::function<void()>& open_outputs);

}  // namespace shoal::command
