// The command line's grammar. Only this file includes CLI11, which is slow to compile.
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <CLI/CLI.hpp>
#include <shoal/shoal.hpp>

#include "bad_input.hpp"
#include "commands.hpp"
#include "launcher.hpp"

namespace shoal::command {
namespace {

/// Binds an option that may be absent. Unlike CLI11's own binding, it keeps an empty value as given.
CLI::Option* add_optional(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                          const std::string& help) {
  return command.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

/// Binds an option that may be repeated. Unlike CLI11's own binding, it takes one value each time, as given.
CLI::Option* add_repeated(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                          const std::string& help) {
  const CLI::callback_t keep = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return command.add_option(name, keep, help)->take_all();
}

/// Binds the name of a file or folder to write. `-`, or an option in the name's place, is not meant as one.
CLI::Option* add_written(CLI::App& command, const std::string& name, std::optional<std::string>& path,
                         const std::string& help) {
  return add_optional(command, name, path, help)->check([](const std::string& text) {
    if (text == "-")
      return std::string("only the report goes to standard output, so give a name other than -");
    return text.starts_with("--") ? "a name is missing before " + excerpt(text) : std::string();
  });
}

void add_dir(CLI::App& command, std::optional<std::string>& dir) {
  add_written(command, "--dir", dir, "The cache folder. Default: $SHOAL_CACHE_DIR, else the user's cache")
      ->type_name("FOLDER");
}

void add_assembly(CLI::App& command, std::optional<std::string>& file) {
  add_optional(command, "--assembly", file, "The source of PROBLEM's assembly, which then needs data_bytes=N")
      ->type_name("FILE")
      ->needs("PROBLEM");
}

void add_json(CLI::App& parent) {
  for (CLI::App* command : parent.get_subcommands({})) {
    command->add_flag("--json")->description("Print one JSON object");
    add_json(*command);
  }
}

/// Such as "shoal cache prune".
std::string chosen_command(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return app.get_name() + (chosen.empty() ? "" : ' ' + chosen_command(*chosen.front()));
}

CLI::App* add_solve(CLI::App& app, SolveOptions& options) {
  CLI::App& command = *app.add_subcommand("solve", "Solve A X = B for systems in .npy or .mtx files");
  command.add_option("A", options.a, "Shape (batch, n, n), (1, n, n) to share one matrix, or (n, n)")
      ->required()
      ->type_name("FILE");
  add_optional(command, "B", options.b,
               "Shape (batch, n[, nrhs]), or (n[, nrhs]) for one matrix. Default: A times a vector of ones")
      ->type_name("FILE");
  add_written(command, "-o,--output", options.x, "Write X, in B's shape, as .npy. Required with B")
      ->type_name("FILE");
  add_written(command, "--info", options.info,
              "Write each system's first zero or negligible pivot (or 0) as .npy of int32")
      ->type_name("FILE");
  add_optional(command, "--blocks", options.blocks,
               "Solve the diagonal blocks of order K of one large matrix")
      ->type_name("K");
  command
      .add_option("--algorithm", options.algorithm,
                  "automatic (default), cramer, unrolled, registers, huard or block")
      ->type_name("NAME");
  command
      .add_option("--device", options.device,
                  "auto (default: a GPU, else the host), host, cuda, cuda:N, or a list such as cuda:0,cuda:1")
      ->type_name("LIST");
  add_optional(command, "--library", options.library,
               "Solve as a large matrix, with cusolver, cusolvermp, lapack or scalapack. Default: by the "
               "order, the device and mpirun")
      ->type_name("NAME");
  return &command;
}

CLI::App* add_kernel_command(CLI::App& app, const std::string& name, const std::string& help,
                             KernelOptions& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("PROBLEM", options.problem, "Such as: gesv f64 n=3 nrhs=2 a=row-major")->required();
  add_optional(command, "--arch", options.arch, "Such as sm_90. Default: this machine's GPU")
      ->type_name("ARCH");
  add_assembly(command, options.assembly);
  return &command;
}

CLI::App* add_emit(CLI::App& app, KernelOptions& options) {
  CLI::App& command = *add_kernel_command(app, "emit", "Print the source of a problem's kernel", options);
  CLI::Option* header = command.add_flag("--header", options.header,
                                         "Print a device function for your own kernels, on any architecture");
  add_optional(command, "--name", options.name, "The header's namespace. Default: made from the problem")
      ->type_name("NAME")
      ->needs(header);
  add_optional(command, "--lanes", options.lanes,
               "The threads that solve a system. Default: as many as in a plan")
      ->type_name("N")
      ->needs(header);
  return &command;
}

CLI::App* add_warm(CLI::App& app, WarmOptions& options) {
  CLI::App& command = *app.add_subcommand("warm", "Compile kernels into the cache ahead of time");
  command.add_option("PROBLEM", options.problems, "Such as: gesv f32,f64 n=2..8,12 getrf c64 n=6");
  add_repeated(command, "-f,--manifest", options.manifests, "One problem a line; - is standard input")
      ->type_name("MANIFEST");
  add_repeated(command, "--arch", options.architectures,
               "Such as sm_80,sm_90 or host; needs no GPU. Default: this machine's GPU")
      ->type_name("LIST");
  add_optional(command, "-j,--jobs", options.jobs, "Kernels to compile at once. Default: one for each core")
      ->type_name("N");
  add_dir(command, options.dir);
  add_assembly(command, options.assembly);
  command.add_flag("--candidates", options.candidates, "Also compile every kernel that tune would run");
  return &command;
}

CLI::App* add_tune(CLI::App& app, TuneOptions& options) {
  CLI::App& command = *app.add_subcommand("tune", "Time each problem's candidates, and store the winners");
  command.add_option("PROBLEM", options.problems, "Such as: gesv f32,f64 n=2..8,12 getrf c64 n=6");
  add_repeated(command, "-f,--manifest", options.manifests, "One problem a line; - is standard input")
      ->type_name("MANIFEST");
  command.add_option("--device", options.device, "cuda (default), cuda:N or host")->type_name("NAME");
  add_written(command, "--file", options.file, "The tuning file. Default: $SHOAL_TUNING, else the user's")
      ->type_name("FILE");
  add_optional(command, "--batch", options.batch,
               "Systems in a timed batch. Default: as many as fill 256 MiB")
      ->type_name("N");
  return &command;
}

CLI::App* add_cache(CLI::App& app, CacheOptions& options) {
  CLI::App& command = *app.add_subcommand("cache", "Look after a cache folder");
  command.require_subcommand(0, 1);
  command.add_subcommand("list", "List the entries, the most recently used first");
  command.add_subcommand("verify", "Check every entry, and exit 1 if one is damaged")
      ->add_flag("--remove", options.remove, "Remove the damaged entries");
  CLI::App& prune = *command.add_subcommand("prune", "Remove the least recently used entries past the caps");
  add_optional(prune, "--max-bytes", options.max_bytes, "Such as 500M or 2G. Default: the cache's own cap")
      ->type_name("SIZE");
  add_optional(prune, "--max-entries", options.max_entries, "Default: the cache's own cap")->type_name("N");
  command.add_subcommand("clear", "Remove every entry, and no other file");
  add_dir(command, options.dir);
  for (CLI::App* action : command.get_subcommands({})) add_dir(*action, options.dir);
  return &command;
}

Report run_cache(const CLI::App& command, const CacheOptions& options) {
  if (command.got_subcommand("list")) return list_cache(options);
  if (command.got_subcommand("verify")) return verify_cache(options);
  if (command.got_subcommand("prune")) return prune_cache(options);
  if (command.got_subcommand("clear")) return clear_cache(options);
  throw bad_input("say what to do with the cache: list, verify, prune or clear");
}

Report run(int argc, char** argv) {
  CLI::App app("Linear algebra on batches of small matrices, on NVIDIA GPUs.", "shoal");
  app.footer(
      "Exit status: 0 all well, 1 some system singular or not finite, a cache entry damaged or a\n"
      "candidate wrong, 2 bad usage or input, 3 the machine is at fault.");
  app.set_version_flag("--version", "shoal " + std::string(version()));
  app.require_subcommand(0, 1);

  SolveOptions solve_options;
  KernelOptions kernel_options;
  WarmOptions warm_options;
  TuneOptions tune_options;
  CacheOptions cache_options;
  const CLI::App* solve_command = add_solve(app, solve_options);
  const CLI::App* emit_command = add_emit(app, kernel_options);
  const CLI::App* explain_command = add_kernel_command(
      app, "explain", "Say which kernel a problem gets, why, and what it uses", kernel_options);
  const CLI::App* warm_command = add_warm(app, warm_options);
  const CLI::App* tune_command = add_tune(app, tune_options);
  const CLI::App* cache_command = add_cache(app, cache_options);
  const CLI::App* doctor_command = app.add_subcommand("doctor", "Say what is installed and what is wrong");
  add_json(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& request) {
    return {.text = std::string(request.what()) + '\n', .json = {{"version", version()}}};
  } catch (const CLI::Success&) {
    return {.text = app.help(), .json = {{"help", app.help()}}};
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}; see '{} --help'", error.what(), chosen_command(app));
  }
  if (solve_command->parsed()) return solve(solve_options);
  if (emit_command->parsed()) return emit(kernel_options);
  if (explain_command->parsed()) return explain(kernel_options);
  if (warm_command->parsed()) return warm(warm_options);
  if (tune_command->parsed()) return tune(tune_options);
  if (cache_command->parsed()) return run_cache(*cache_command, cache_options);
  if (doctor_command->parsed()) return doctor();
  throw bad_input("a command is missing; see 'shoal --help'");
}

}  // namespace
}  // namespace shoal::command

int main(int argc, char** argv) {
  namespace command = shoal::command;
  // Found by hand, since a script wants JSON even when the rest of the line does not parse.
  const bool as_json = std::ranges::count(std::span(argv, argc), std::string_view("--json")) > 0;
  const command::MpiScope mpi;
  try {
    return command::print(command::run(argc, argv), as_json);
  } catch (const std::exception& error) {
    return command::print(command::report_failure(error), as_json);
  }
}
