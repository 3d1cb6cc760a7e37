// The methods in which a thread or some lanes go down a band.
#include <algorithm>
#include <array>

#include "band/methods.hpp"
#include "emit/spelling.hpp"

namespace shoal::generator::band {
namespace {

// Of a thread's 255 registers: for a window alone, and together with the rows of a run.
constexpr int window_registers = 150;
constexpr int all_registers = 216;

// With the multipliers, and among lanes the pivot's column.
int registers_of(const Problem& problem, const Window& window) {
  const Band band(problem);
  return words_of(problem) * (band.below + 1) *
         (window.slots(band) + window.width + (window.lanes > 1 ? 2 : 1));
}

int row_registers(const Problem& problem, const Window& window) {
  return words_of(problem) * (window.slots(Band(problem)) + window.width);
}

// With as many right-hand sides and as long a run as the registers hold.
Window window_for(const Problem& problem, int lanes) {
  Window window{.lanes = lanes,
                .width = problem.has(field::b)
                             ? static_cast<int>(std::min<std::int64_t>(problem[field::nrhs], max_panel))
                             : 0};
  while (window.width > 1 && registers_of(problem, window) > window_registers) --window.width;
  const int rows = (all_registers - 24 - registers_of(problem, window)) / row_registers(problem, window);
  window.run = std::clamp(rows, 1, 16);
  return window;
}

Window with_run(Window window, int run, bool repeats = false) {
  window.run = std::clamp(run, 1, window.run);
  window.repeats = repeats;
  return window;
}

Option team_option(const Problem& problem, const Window& window, int threads) {
  const bool solves = problem.has(field::b);
  const int systems = threads / window.lanes;
  return {
      .mapping = {window.lanes == 1 ? Algorithm::unrolled : Algorithm::registers, window.lanes, threads,
                  systems},
      .text = fmt::format(" run={}{}", window.run, window.repeats ? " repeats" : ""),
      .reason = fmt::format("{} down each band, loading {} rows at a time.",
                            window.lanes == 1 ? "One thread goes" : fmt::format("{} lanes go", window.lanes),
                            window.run),
      .draft = {.headers = {solves ? "band/sweep.cuh" : "band/factor.cuh"},
                .function = solves ? "band_sweep" : "band_factor",
                .members = window.members(Band(problem)),
                .entry = {.name = {},
                          .sharing = BySystems{.systems = systems,
                                               .slice_columns = has_many_rhs(problem) ? window.width : 0}}}};
}

// The scratch memory is on chip if a thread needs at most so many bytes.
Option sweep_option(const Problem& problem, const Window& window, int threads, int most_on_chip = 700) {
  const auto bytes = [&](bool in_workspace) {
    return window.kept(Band(problem), capacity_for(problem.n(), in_workspace)) *
           element_bytes(problem.type());
  };
  const bool in_workspace = bytes(false) > most_on_chip;
  Option option = team_option(problem, window, threads);
  add_memory(option.draft, {}, bytes(in_workspace) * threads, in_workspace);
  if (in_workspace) option.text += " workspace";
  option.reason += fmt::format(
      " {} in {}.",
      window.repeats ? "It eliminates each such run again on the way up, from a few numbers that wait"
                     : "The rows of U wait",
      in_workspace ? "a workspace" : "shared memory");
  return option;
}

Options thread_options(const Problem& problem) {
  const Band band(problem);
  const Window window = window_for(problem, 1);
  if (!problem.has(field::b))
    return {team_option(problem, with_run(window, 4), 64), team_option(problem, with_run(window, 8), 64)};
  Options options;
  if (thread_holds_whole(problem)) {
    Window whole = window;
    whole.run = static_cast<int>(problem.n()) + band.below;
    Option& option = options.emplace_back(team_option(problem, whole, 64));
    add_memory(option.draft, {}, 0, false);
    option.compiles_length = true;
    option.text += " whole";
    option.reason = "One thread holds each band in its registers.";
  }
  if (band.below > 0 && window.run >= 3 * band.below) {
    // Longer runs leave less behind, and shorter ones let more threads run.
    for (const int run :
         band.below > 1 && systems_adjacent(problem) ? std::array{12, 8, 10} : std::array{8, 12, 16})
      options.push_back(sweep_option(problem, with_run(window, run, true), 64));
    if (Option option = sweep_option(problem, with_run(window, 16, true), 64, 1000);
        option.draft.entry.workspace_bytes == 0)
      options.push_back(std::move(option));
  }
  for (const int run : {band.width() > 5 ? 2 : 8, 4})
    options.push_back(sweep_option(problem, with_run(window, run), 64));
  return options;
}

// Each lane has at least two columns.
Options lanes_options(const Problem& problem) {
  int least = 2;
  while (least < 32 && registers_of(problem, {.lanes = least}) > all_registers - 8 &&
         Window{.lanes = least}.slots(Band(problem)) > 2)
    least *= 2;
  Options options;
  for (int lanes = least;
       lanes <= std::min(32, 2 * least) && (lanes == least || lanes < Band(problem).width()); lanes *= 2) {
    for (const int run : {4, 2}) {
      const Window window = with_run(window_for(problem, lanes), Band(problem).below > 8 ? run / 2 : run);
      options.push_back(problem.has(field::b) ? sweep_option(problem, window, 64)
                                              : team_option(problem, window, 64));
    }
  }
  return options;
}

}  // namespace

int Window::slots(const Band& band) const {
  return lanes == 1 ? band.width() : std::max(2, divide_up(band.width(), lanes));
}

std::int64_t Window::kept(const Band& band, std::int64_t n) const {
  return (n + band.below - 1) / run *
         (repeats ? band.below * (slots(band) - 1 + width) : run * (slots(band) + width));
}

std::string Window::members(const Band& band) const {
  return fmt::format(
      "  struct Window {{\n    static constexpr int lanes = {}, slots = {}, width = {}, run = {};\n  {}  "
      "}};\n",
      lanes, slots(band), width, run, constant("bool repeats", repeats));
}

bool thread_holds_whole(const Problem& problem) {
  const std::int64_t steps = problem.n() + Band(problem).below;
  return steps <= 33 && steps * row_registers(problem, window_for(problem, 1)) <= all_registers;
}

bool thread_holds_window(const Problem& problem) { return registers_of(problem, {}) <= 120; }

constinit const Listed band_by_thread{Algorithm::unrolled, thread_options, thread_holds_window};
constinit const Listed band_by_lanes{Algorithm::registers, lanes_options};

}  // namespace shoal::generator::band
