// One C program, built against cuBLAS and, renamed, against Shoal.
#include <cstdlib>
#include <cstring>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "device.hpp"
#include "scratch.hpp"
#include "trial.hpp"

namespace shoal::test {
namespace {

std::vector<Trial> through(const std::string& program, std::vector<Trial> trials) {
  std::string bytes;
  for (const Trial& trial : trials)
    bytes.append(reinterpret_cast<const char*>(&trial.call), sizeof(Call)).append(trial.block);
  const Scratch folder;
  folder.write("in", bytes);
  const std::string command =
      fmt::format("'{0}' '{1}/in' '{1}/out'",
                  std::filesystem::read_symlink("/proc/self/exe").replace_filename(program).string(),
                  folder.path().string());
  REQUIRE_MESSAGE(std::system(command.c_str()) == 0, command);
  const std::string output = folder.read("out");
  REQUIRE(output.size() == bytes.size());
  const char* next = output.data();
  for (Trial& trial : trials) {
    std::memcpy(&trial.call, next, sizeof(Call));
    trial.block.assign(next + sizeof(Call), trial.block.size());
    next += sizeof(Call) + trial.block.size();
  }
  return trials;
}

// What follows a zero pivot is each library's own.
std::string settled_pivots(const Trial& trial, int system) {
  Pivots pivots = trial.pivots(system);
  if (trial.call.routine == GETRF && trial.info(system) > 0)
    pivots.resize(std::min(trial.info(system) - 1, trial.order()));
  return to_text(Matrix::column(pivots));
}

TEST_CASE("a program renamed from cuBLAS gives the same pivots and info, and meets the ratios" *
          doctest::skip(!on_gpu())) {
  const std::vector<Trial> trials = cublas_trials();
  const std::vector<Trial> theirs = through("program_for_cublas", trials);
  const std::vector<Trial> ours = through("program_for_shoal", trials);
  for (std::size_t index = 0; index < trials.size(); ++index) {
    for (const auto& [library, results] : {std::pair{"cuBLAS", &theirs}, {"Shoal", &ours}}) {
      const std::string name = library;
      INFO(name);
      check_outcome(trials[index], (*results)[index]);
    }
    INFO(trials[index].name());
    for (int system = 0; system < trials[index].call.systems; ++system) {
      CAPTURE(system);
      CHECK(ours[index].info(system) == theirs[index].info(system));
      CHECK(settled_pivots(ours[index], system) == settled_pivots(theirs[index], system));
    }
  }
}

TEST_CASE("a program renamed from cuBLAS has the same calls refused" * doctest::skip(!on_gpu())) {
  std::vector<Trial> trials;
  for (const Routine routine : {GETRF, GETRS, GETRI, MATINV, TRSM}) {
    Call call{};
    call.routine = routine;
    call.m = call.n = 2;
    call.pivoted = 1;
    trials.emplace_back(call).call.m = -1;
    trials.emplace_back(call).call.lda = -1;
    if (routine != GETRS) continue;
    trials.emplace_back(call).call.n = -1;
    trials.emplace_back(call).call.ldb = -1;
  }
  const std::vector<Trial> theirs = through("program_for_cublas", trials);
  const std::vector<Trial> ours = through("program_for_shoal", trials);
  for (std::size_t index = 0; index < trials.size(); ++index) {
    INFO(trials[index].name(), " lda=", trials[index].call.lda, " ldb=", trials[index].call.ldb);
    CHECK(ours[index].call.status != 0);
    CHECK(ours[index].call.status == theirs[index].call.status);
    CHECK(ours[index].call.host_info == theirs[index].call.host_info);
  }
}

}  // namespace
}  // namespace shoal::test
