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
#include "pipeline.hpp"
#include "problem/text.hpp"

namespace shoal::command {
namespace {

class Outputs {
 public:
  Outputs(const SolveOptions& options, const Job& job) {
    if (options.x && *options.x != "/dev/null") x_.emplace(*options.x, dtype_of(job.chunk.type), job.x_shape);
    if (options.info && *options.info != "/dev/null")
      info_.emplace(*options.info, int32_dtype(), Shape{job.batch});
    for (const std::string& input : {options.a, options.b.value_or(options.a)}) {
      if (info_ && info_->replaces(input))
        throw bad_input("--info names the input {}, which would be lost; give another file", input);
    }
    if (x_ && x_->replaces(options.a)) {
      throw bad_input("-o names A ({}), which would be lost; give another file{}", options.a,
                      options.b ? ", or B to solve in place" : "");
    }
    if (x_ && info_ && x_->destination() == info_->destination()) {
      throw bad_input("-o and --info both name {}; give two files", x_->destination().string());
    }
  }

  OutputFile* x() { return x_ ? &*x_ : nullptr; }
  OutputFile* info() { return info_ ? &*info_ : nullptr; }

  void commit() {
    if (x_) x_->close();
    if (info_) info_->close();
    DeferredInterruption::check();
    if (x_) x_->commit();
    if (info_) info_->commit();
  }

 private:
  std::optional<OutputFile> x_;
  std::optional<OutputFile> info_;
};

std::optional<std::int64_t> parse_blocks(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (const std::optional<std::int64_t> order = parse_decimal(*text, 1, max_order())) return order;
  throw bad_input("--blocks is {}; it must be a whole number from 1 to {}", excerpt(*text), max_order());
}

void report_run(Report& report, const Job& job, const Group& group, const PlanInfo& plan) {
  std::vector<std::string> devices;
  std::vector<std::string> names;
  for (const Device& member : group.devices()) {
    devices.push_back(device_text(member));
    names.push_back(member.is_host() ? "host" : detail::make_cuda_backend(member.ordinal())->name());
  }
  const std::string device = fmt::format("{}", fmt::join(devices, ","));
  const std::string name = fmt::format("{}", fmt::join(names, ", "));
  const std::string_view type = generator::name(job.chunk.type);
  const std::string_view algorithm = generator::name(plan.algorithm);
  std::string_view kernel = plan.origin == Origin::compiler ? "compiled" : "disk";
  if (plan.kernel.empty()) kernel = "none";

  report.json.update({{"systems", job.batch},
                      {"n", job.chunk.n},
                      {"nrhs", job.nrhs},
                      {"type", type},
                      {"device", device},
                      {"device_name", name},
                      {"algorithm", algorithm},
                      {"kernel", kernel}});
  report.row("systems", fmt::format("{} ({}, n={}, nrhs={})", job.batch, type, job.chunk.n, job.nrhs));
  report.row("device", group.devices().front().is_host() ? device : fmt::format("{} ({})", device, name));
  report.row("algorithm", fmt::format("{} (kernel: {})", algorithm, kernel));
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

}  // namespace

Report solve(const SolveOptions& options) {
  if (options.b && !options.x) throw bad_input("-o is missing; name the .npy file to write X to");
  const std::vector<Device> devices = parse_devices(options.device);
  const JobOptions job_options{.blocks = parse_blocks(options.blocks),
                               .algorithm = generator::parse_algorithm(options.algorithm)};

  // Whatever is wrong with the files is found before a device is opened.
  InputFile a_file(options.a);
  std::optional<InputFile> b_file;
  Array& a = a_file.array();
  Array* const b = options.b ? &b_file.emplace(*options.b).array() : nullptr;
  const Job job = make_job(a.info(), b != nullptr ? &b->info() : nullptr, job_options);
  a.load(job_options.blocks);
  if (b != nullptr) b->load(std::nullopt);
  for (const Array* array : {&a, b}) {
    if (array != nullptr && !array->info().doubt.empty()) note(array->info().doubt);
  }

  const DeferredInterruption interruption;
  Outputs outputs(options, job);
  const Group group = open_group(devices);
  const Engine engine({.device = group.devices().front()});
  const Plan plan = engine.plan(job.chunk);
  const Files files{.a = &a,
                    .b = b,
                    .x = outputs.x(),
                    .info = outputs.info(),
                    .x_replaces_b = options.b && outputs.x() != nullptr && outputs.x()->replaces(*options.b)};
  const Tally tally = run_job(job, files, group, plan);
  outputs.commit();
  if (files.x_replaces_b && tally.singular.count > 0) {
    note(fmt::format("{} still holds B, and not X, where the system is singular: {}", *options.b,
                     count_and_first(tally.singular)));
  }

  Report report;
  report_run(report, job, group, plan.info());
  if (job.blocks) report_dropped(report, a.info());
  report_failures(report, "singular", "singular", tally.singular);
  report_failures(report, "not finite", "not_finite", tally.not_finite);
  report_condition(report, job, tally.ill_conditioned);
  report_worst(report, "worst rcond", "worst_rcond", tally.rcond, "1 / condition number, once equilibrated");
  report_worst(report, "worst residual", "worst_residual", tally.residual, "a ratio, good below 30");
  if (b == nullptr) report_worst(report, "worst error", "worst_error", tally.error, "the largest |x - 1|");
  return report;
}

}  // namespace shoal::command
