// The folder of kernels that shoal_cusolverdx writes and the benchmark reads:
//
//   FOLDER/version                 the release of cuSolverDx, on one line
//   FOLDER/PROBLEM/VARIANT.cubin   lu.cu or spectral.cu, linked
//   FOLDER/PROBLEM/VARIANT.launch  its threads, systems and bytes of shared memory a block, on one line
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

#include "problem/text.hpp"

namespace shoal::bench::dx {

inline std::filesystem::path folder_of(const std::filesystem::path& root, generator::Problem problem) {
  problem.set(generator::field::algorithm, Algorithm::automatic);
  std::string name = generator::to_text(problem);
  std::ranges::replace(name, ' ', '-');
  std::erase(name, '=');
  return root / name;
}

}  // namespace shoal::bench::dx
