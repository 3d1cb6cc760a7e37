#include <optional>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "backend.hpp"
#include "bad_input.hpp"
#include "commands.hpp"
#include "decimal.hpp"
#include "devices.hpp"
#include "input_file.hpp"
#include "interruption.hpp"
#include "job.hpp"
#include "large_grid.hpp"
#include "large_pipeline.hpp"
#include "launcher.hpp"
#include "outputs.hpp"
#include "pipeline.hpp"
#include "problem/text.hpp"

namespace shoal::command {
namespace {

std::optional<std::int64_t> parse_blocks(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (const std::optional<std::int64_t> order = parse_decimal(*text, 1, max_order())) return order;
  throw bad_input("--blocks is {}; it must be a whole number from 1 to {}", excerpt(*text), max_order());
}

/// What solved the job.
struct Solver {
  std::vector<Device> devices;
  std::string_view algorithm;
  std::string_view kernel = "none";
};

void report_run(Report& report, const Job& job, const Solver& solver) {
  std::vector<std::string> devices;
  std::vector<std::string> names;
  for (const Device& member : solver.devices) {
    devices.push_back(device_text(member));
    names.push_back(member.is_host() ? "host" : detail::make_cuda_backend(member.ordinal())->name());
  }
  const std::string device = fmt::format("{}", fmt::join(devices, ","));
  const std::string name = fmt::format("{}", fmt::join(names, ", "));
  const std::string_view type = generator::name(job.chunk.type);

  report.json.update({{"systems", job.batch},
                      {"n", job.chunk.n},
                      {"nrhs", job.nrhs},
                      {"type", type},
                      {"device", device},
                      {"device_name", name},
                      {"algorithm", solver.algorithm},
                      {"kernel", solver.kernel}});
  report.row("systems", fmt::format("{} ({}, n={}, nrhs={})", job.batch, type, job.chunk.n, job.nrhs));
  report.row("device", solver.devices.front().is_host() ? device : fmt::format("{} ({})", device, name));
  report.row("algorithm", fmt::format("{} (kernel: {})", solver.algorithm, solver.kernel));
}

std::string count_and_first(const Failures& failures) {
  if (failures.count == 0) return "0";
  return fmt::format("{} (system{} {}{})", failures.count, failures.count > 1 ? "s" : "",
                     fmt::join(failures.first, ", "),
                     failures.count > std::ssize(failures.first) ? ", ..." : "");
}

void report_failures(Report& report, std::string_view label, const std::string& key,
                     const Failures& failures) {
  report.json[key] = failures.count;
  report.json["first_" + key] = failures.first;
  report.row(label, count_and_first(failures));
  if (failures.count > 0) report.status = Status::bad_data;
}

void report_condition(Report& report, const Job& job, const Failures& ill) {
  report.json["ill_conditioned"] = job.chunk.rcond ? Json(ill.count) : Json();
  report.json["first_ill_conditioned"] = ill.first;
  const std::string_view reason =
      makes_factors(job.chunk.algorithm) ? "nothing was factored" : "that algorithm gives no rcond";
  report.row("ill-conditioned",
             job.chunk.rcond ? count_and_first(ill) : fmt::format("not estimated: {}", reason));
  if (ill.count > 0) {
    note(fmt::format(
        "warning: singular to working precision (rcond < eps), so X may have no correct digit: {}",
        count_and_first(ill)));
  }
}

void report_dropped(Report& report, const ArrayInfo& a) {
  report.json["dropped"] = a.dropped;
  report.row("dropped", fmt::format("{} (non-zero entries outside the blocks)", a.dropped));
  if (a.dropped > 0) {
    note(fmt::format("{}: --blocks drops {} non-zero {}, so X solves the blocks and not the whole matrix",
                     a.name, a.dropped, a.dropped == 1 ? "entry" : "entries"));
  }
}

void report_worst(Report& report, std::string_view label, const std::string& key,
                  const std::optional<Worst>& worst, std::string_view meaning) {
  report.json[key] = worst ? Json(worst->value) : Json();
  report.json[key + "_system"] = worst ? Json(worst->system) : Json();
  if (worst) report.row(label, fmt::format("{:.3g} (system {}; {})", worst->value, worst->system, meaning));
}

/// The options and the files' headers, checked. Whatever is wrong with them is found before a device is
/// opened.
class Inputs {
 public:
  explicit Inputs(const SolveOptions& given) : options(given) {
    if (options.b && !options.x) throw bad_input("-o is missing; name the .npy file to write X to");
    if (options.blocks && options.library)
      throw bad_input("--blocks makes small systems, which take no --library; leave one of them out");
    devices = parse_devices(options.device);
    library = parse_library(options.library);
    const JobOptions job_options{.blocks = blocks_ = parse_blocks(options.blocks),
                                 .algorithm = generator::parse_algorithm(options.algorithm),
                                 .large = library.has_value()};
    a = &a_file_.emplace(options.a).array();
    if (options.b) b = &b_file_.emplace(*options.b).array();
    job = make_job(a->info(), b != nullptr ? &b->info() : nullptr, job_options);
  }

  void load() const {
    a->load(blocks_);
    if (b != nullptr) b->load(std::nullopt);
    for (const Array* array : {a, b}) {
      if (array != nullptr && !array->info().doubt.empty()) note(array->info().doubt);
    }
  }

  const SolveOptions& options;
  std::vector<Device> devices;
  std::optional<large::Library> library;
  Array* a = nullptr;
  Array* b = nullptr;
  Job job;

 private:
  std::optional<std::int64_t> blocks_;
  std::optional<InputFile> a_file_;
  std::optional<InputFile> b_file_;
};

void report_tally(Report& report, const Inputs& inputs, const Tally& tally, bool x_replaces_b) {
  if (x_replaces_b && tally.singular.count > 0) {
    note(fmt::format("{} still holds B, and not X, where the system is singular: {}", *inputs.options.b,
                     count_and_first(tally.singular)));
  }
  if (inputs.job.blocks) report_dropped(report, inputs.a->info());
  report_failures(report, "singular", "singular", tally.singular);
  report_failures(report, "not finite", "not_finite", tally.not_finite);
  report_condition(report, inputs.job, tally.ill_conditioned);
  report_worst(report, "worst rcond", "worst_rcond", tally.rcond, "1 / condition number, once equilibrated");
  report_worst(report, "worst residual", "worst_residual", tally.residual, "a ratio, good below 30");
  if (inputs.b == nullptr)
    report_worst(report, "worst error", "worst_error", tally.error, "the largest |x - 1|");
}

Report solve_small(const Inputs& inputs) {
  inputs.load();
  const DeferredInterruption interruption;
  Outputs outputs(inputs.options, inputs.job);
  const Group group = open_group(inputs.devices);
  const Engine engine({.device = group.devices().front()});
  const Plan plan = engine.plan(inputs.job.chunk);
  const Files files = outputs.with(inputs.a, inputs.b);
  const Tally tally = run_job(inputs.job, files, group, plan);
  outputs.commit();

  Solver solver{.devices = group.devices(), .algorithm = generator::name(plan.info().algorithm)};
  if (!plan.info().kernel.empty())
    solver.kernel = plan.info().origin == Origin::compiler ? "compiled" : "disk";
  Report report;
  report_run(report, inputs.job, solver);
  report_tally(report, inputs, tally, files.x_replaces_b);
  return report;
}

Report solve_large(const Inputs& inputs, const std::shared_ptr<const large::Ranks>& ranks) {
  const bool writes = ranks->rank() == 0;
  large::together(*ranks, [&] {
    inputs.load();
    if (writes) Outputs(inputs.options, inputs.job).discard();
  });
  const large::Grid grid = open_grid(ranks, inputs.devices, inputs.library);

  // The outputs are made only after the first factorisation, which a signal can thus end at once.
  std::optional<DeferredInterruption> interruption;
  std::optional<Outputs> outputs;
  Files files{.a = inputs.a, .b = inputs.b};
  const Tally tally = run_large_job(inputs.job, files, grid, [&] {
    interruption.emplace();
    if (writes) files = outputs.emplace(inputs.options, inputs.job).with(inputs.a, inputs.b);
  });
  large::together(*ranks, [&] {
    if (writes) outputs->commit();
  });

  Report report;
  report_run(report, inputs.job, {.devices = {grid.device()}, .algorithm = large::name(grid.library())});
  report.json["ranks"] = ranks->size();
  report.row("ranks", fmt::format("{} (a grid of {} x {})", ranks->size(), grid.rows(), grid.columns()));
  report_tally(report, inputs, tally, files.x_replaces_b);
  return report;
}

}  // namespace

Report solve(const SolveOptions& options) {
  std::optional<Inputs> inputs;
  std::shared_ptr<const large::Ranks> ranks = can_join_at_once() ? join_ranks(options) : nullptr;
  if (ranks) {
    large::together(*ranks, [&] { inputs.emplace(options); });
  } else {
    inputs.emplace(options);
  }
  if (!inputs->job.large) return !ranks || ranks->rank() == 0 ? solve_small(*inputs) : Report();

  if (!ranks && (has_other_ranks() || inputs->library == large::Library::scalapack))
    ranks = join_ranks(options);
  return solve_large(*inputs, ranks ? ranks : large::one_process());
}

}  // namespace shoal::command
