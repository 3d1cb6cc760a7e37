// The --library and --device options, for a large matrix.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <shoal/large.hpp>

namespace shoal::command {

inline constexpr std::array large_libraries{large::Library::cusolver, large::Library::cusolver_mp,
                                            large::Library::lapack, large::Library::scalapack};

/// Its name in lower case.
std::string library_word(large::Library library);
std::optional<large::Library> parse_library(const std::optional<std::string>& text);

/// Collective. `devices` has one for all ranks, or one for each. With none, it is the library's kind of
/// device, or else GPUs if every rank has one, or else the host, with a note that says why.
large::Grid open_grid(const std::shared_ptr<const large::Ranks>& ranks, const std::vector<Device>& devices,
                      std::optional<large::Library> library);

}  // namespace shoal::command
