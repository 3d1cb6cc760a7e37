// The command line's grammar. Only this file includes CLI11, which is slow to compile.
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <CLI/CLI.hpp>
#include <shoal/shoal.hpp>

#include "bad_input.hpp"
#include "commands.hpp"

namespace shoal::command {
namespace {

/// Binds an option that may be absent. Unlike CLI11's own binding, it keeps an empty value as given.
CLI::Option* add_optional(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                          const std::string& help) {
  return command.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

CLI::App* add_solve(CLI::App& app, SolveOptions& options) {
  CLI::App& command = *app.add_subcommand("solve", "Solve A X = B for systems in .npy or .mtx files");
  command.add_option("A", options.a, "Shape (batch, n, n), (1, n, n) to share one matrix, or (n, n)")
      ->required()
      ->type_name("FILE");
  add_optional(command, "B", options.b,
               "Shape (batch, n[, nrhs]), or (n[, nrhs]) for one matrix. Default: A times a vector of ones")
      ->type_name("FILE");
  add_optional(command, "-o,--output", options.x, "Write X, in B's shape, as .npy. Required with B")
      ->type_name("FILE");
  add_optional(command, "--info", options.info,
               "Write each system's first zero pivot (or 0) as .npy of int32")
      ->type_name("FILE");
  add_optional(command, "--blocks", options.blocks,
               "Solve the diagonal blocks of order K of one large matrix")
      ->type_name("K");
  command.add_option("--algorithm", options.algorithm, "automatic (default), cramer, unrolled or registers")
      ->type_name("NAME");
  command
      .add_option("--device", options.device, "auto (default: a GPU, else the host), host, cuda or cuda:N")
      ->type_name("NAME");
  return &command;
}

CLI::App* add_kernel_command(CLI::App& app, const std::string& name, const std::string& help,
                             KernelOptions& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("PROBLEM", options.problem, "Such as: gesv f64 n=3 nrhs=2 a=row-major")->required();
  add_optional(command, "--arch", options.arch, "Such as sm_90. Default: this machine's GPU")
      ->type_name("ARCH");
  return &command;
}

Report run(int argc, char** argv) {
  CLI::App app("Solves batches of small dense linear systems on NVIDIA GPUs.", "shoal");
  app.footer(
      "Exit status: 0 all well, 1 some system singular or not finite, 2 bad usage or input,\n"
      "3 the machine is at fault.");
  app.set_version_flag("--version", "shoal " + std::string(version()));
  app.require_subcommand(0, 1);

  SolveOptions solve_options;
  KernelOptions kernel_options;
  const CLI::App* solve_command = add_solve(app, solve_options);
  const CLI::App* emit_command =
      add_kernel_command(app, "emit", "Print the source of a problem's kernel", kernel_options);
  const CLI::App* explain_command = add_kernel_command(
      app, "explain", "Say which kernel a problem gets, why, and what it uses", kernel_options);
  for (CLI::App* command : app.get_subcommands({}))
    command->add_flag("--json")->description("Print one JSON object");

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& request) {
    return {.text = std::string(request.what()) + '\n', .json = {{"version", version()}}};
  } catch (const CLI::Success&) {
    return {.text = app.help(), .json = {{"help", app.help()}}};
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + ' ';
    throw bad_input("{}; see 'shoal {}--help'", error.what(), command);
  }
  if (solve_command->parsed()) return solve(solve_options);
  if (emit_command->parsed()) return emit(kernel_options);
  if (explain_command->parsed()) return explain(kernel_options);
  throw bad_input("a command is missing; see 'shoal --help'");
}

}  // namespace
}  // namespace shoal::command

int main(int argc, char** argv) {
  namespace command = shoal::command;
  // Found by hand, since a script wants JSON even when the rest of the line does not parse.
  const bool as_json = std::ranges::count(std::span(argv, argc), std::string_view("--json")) > 0;
  try {
    return command::print(command::run(argc, argv), as_json);
  } catch (const std::exception& error) {
    return command::print(command::report_failure(error), as_json);
  }
}
