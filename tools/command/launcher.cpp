#include "launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "decimal.hpp"
#include "shared_library.hpp"

namespace shoal::command {
namespace {

std::shared_ptr<const large::Ranks> mpi_world;
void (*stop_mpi)() = nullptr;

/// The variable in which Open MPI or MPICH has said that there are several ranks, or null.
const char* ranks_variable() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && parse_decimal(value, 2, INT32_MAX)) return variable;
  }
  return nullptr;
}

bool parent_has(const char* variable) {
  std::ifstream environment(fmt::format("/proc/{}/environ", ::getppid()));
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry.starts_with(std::string(variable) + '=')) return true;
  }
  return false;
}

/// Of all that makes a job but its devices, which may differ from rank to rank.
std::size_t fingerprint(const SolveOptions& options) {
  std::string text =
      fmt::format("{} {} {}", options.blocks.value_or(""), options.library.value_or(""), options.algorithm);
  std::error_code unknown;
  for (const auto& file : {std::optional(options.a), options.b, options.x, options.info})
    text += '\0' + (file ? std::filesystem::absolute(*file, unknown).string() : "");
  return std::hash<std::string>()(text);
}

}  // namespace

std::filesystem::path mpi_module() {
  std::error_code unknown;
  const std::filesystem::path command = std::filesystem::read_symlink("/proc/self/exe", unknown);
  return (command.parent_path() / SHOAL_MPI_MODULE).lexically_normal();
}

bool has_other_ranks() { return ranks_variable() != nullptr; }

bool can_join_at_once() { return has_other_ranks() && !parent_has(ranks_variable()) && exists(mpi_module()); }

std::shared_ptr<const large::Ranks> join_ranks(const SolveOptions& options) {
  if (mpi_world) return nullptr;
  const detail::SharedLibrary module(
      {mpi_module()}, {"spreading a matrix needs the command's MPI module, which could not be opened",
                       "Build and install Shoal where there is MPI (tools/setup --mpi)"});
  module.get<void(std::shared_ptr<const large::Ranks>*)>("shoal_start_mpi")(&mpi_world);
  stop_mpi = module.get<void()>("shoal_stop_mpi");

  const std::size_t own = fingerprint(options);
  std::vector<std::size_t> all(mpi_world->size());
  mpi_world->all_gather(std::as_bytes(std::span(&own, 1)), std::as_writable_bytes(std::span(all)));
  if (std::ranges::count(all, own) != mpi_world->size()) return nullptr;
  if (mpi_world->rank() != 0) fall_silent();
  return mpi_world;
}

MpiScope::~MpiScope() {
  mpi_world.reset();
  if (stop_mpi != nullptr) stop_mpi();
}

}  // namespace shoal::command
