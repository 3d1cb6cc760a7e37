// The methods of Btsv.
#include <algorithm>
#include <bit>

#include "band/methods.hpp"
#include "emit/spelling.hpp"

namespace shoal::generator::band {
namespace {

// For S, G and the right-hand sides, and the multipliers.
int block_registers(const Problem& problem, int lanes, int width) {
  const auto n = static_cast<int>(problem.n());
  return words_of(problem) * n * (2 * divide_up(n, lanes) + 2 * width + 1);
}

constexpr int most_block_registers = 180;

// The scratch memory is on chip if a thread needs at most so many bytes.
Option blocks_option(const Problem& problem, int lanes, int threads, int most_on_chip) {
  const std::int64_t n = problem.n();
  auto width = static_cast<int>(std::min<std::int64_t>(problem[field::nrhs], max_panel));
  while (width > 1 && block_registers(problem, lanes, width) > most_block_registers) --width;
  const auto bytes = [&](bool in_workspace) {
    return capacity_for(problem[count], in_workspace) * n * (n + width) * element_bytes(problem.type());
  };
  const bool in_workspace = bytes(false) > std::int64_t{most_on_chip} * lanes;
  const int systems = threads / lanes;
  // Larger blocks overflow the registers anyway, and unrolled would take minutes to compile.
  const std::int64_t unrolled = words_of(problem) * n * n <= 512 ? n : 1;
  Option option{.mapping = {lanes == 1 ? Algorithm::unrolled : Algorithm::registers, lanes, threads, systems},
                .text = in_workspace ? " workspace" : "",
                .reason = fmt::format("{} down the blocks of each system. The factors wait in {}.",
                                      lanes == 1 ? "One thread goes" : fmt::format("{} lanes go", lanes),
                                      in_workspace ? "a workspace" : "shared memory"),
                .draft = {.headers = {"band/blocks.cuh"},
                          .function = "btsv",
                          .members = constant("int n", n) + constant("int lanes", lanes) +
                                     constant("int width", width) + constant("int unrolled", unrolled),
                          .entry = {.name = {}, .sharing = BySystems{systems}}}};
  add_memory(option.draft, {}, bytes(in_workspace) * systems, in_workspace);
  return option;
}

Options blocks_options(const Problem& problem, int lanes) {
  Options options;
  if (Option option = blocks_option(problem, lanes, 32, 800); option.draft.entry.workspace_bytes == 0)
    options.push_back(std::move(option));
  options.push_back(blocks_option(problem, lanes, 64, 0));
  return options;
}

Options thread_blocks_options(const Problem& problem) { return blocks_options(problem, 1); }

Options lanes_blocks_options(const Problem& problem) {
  const auto most =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max<std::int64_t>(2, problem.n()))));
  int lanes = 2;
  while (lanes < most && block_registers(problem, lanes, 1) > most_block_registers) lanes *= 2;
  Options options = blocks_options(problem, lanes);
  if (lanes < most) options.push_back(blocks_options(problem, 2 * lanes).front());
  return options;
}

bool thread_holds_blocks(const Problem& problem) {
  return block_registers(problem, 1, 1) <= most_block_registers;
}

// Two lanes may have the shared memory that one thread lacks.
bool thread_blocks_are_quickest(const Problem& problem) {
  const auto on_chip = [&](int lanes) {
    return blocks_options(problem, lanes).front().draft.entry.workspace_bytes == 0;
  };
  return on_chip(1) || !on_chip(2) || problem.n() == 1;
}

}  // namespace

constinit const Listed blocks_by_thread{Algorithm::unrolled, thread_blocks_options, thread_holds_blocks,
                                        thread_blocks_are_quickest};
constinit const Listed blocks_by_lanes{Algorithm::registers, lanes_blocks_options};

}  // namespace shoal::generator::band
