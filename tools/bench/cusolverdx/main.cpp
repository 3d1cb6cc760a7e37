// Builds cuSolverDx's kernels ahead of time, so that the benchmark spends none of a GPU's time compiling
// them.
#include <cstdio>
#include <fstream>
#include <iostream>

#include <CLI/CLI.hpp>

#include "../peer.hpp"
#include "folder.hpp"
#include "link.hpp"
#include "mathdx.hpp"
#include "refuse.hpp"

namespace shoal::bench::dx {
namespace {

namespace fs = std::filesystem;

// The suggested settings come first. NVIDIA advises tuning the block for the kernel around the call, and a
// thread for each system of up to about 100 entries, so those are built too and the benchmark reports the
// fastest.
std::vector<Variant> variants_of(const generator::Problem& problem, generator::Target target) {
  const Variant suggested = with_suggestions({.problem = problem, .target = target, .ld = rows_of(problem)});
  std::vector<Variant> variants;
  for (const std::int64_t threads : {suggested.threads, suggested.threads / 2, suggested.threads * 2}) {
    if (threads % 32 != 0 || threads > 1024) continue;
    Variant variant = suggested;
    variant.threads = threads;
    variants.push_back(variant);
    // An odd leading dimension spreads a row over the banks.
    if (++variant.ld % 2 == 1) variants.push_back(variant);
  }
  // Each of these can take a minute to build.
  if (suggested.spectral() && rows_of(problem) * problem.n() > 512)
    std::erase_if(variants,
                  [&](const Variant& one) { return one.ld % 2 == 0 || one.threads < suggested.threads; });
  if (rows_of(problem) * problem.n() <= 144) {
    for (const Team team : {Team::thread, Team::thread_on_copy}) {
      const std::int64_t threads = problem.n() <= 4 ? 128 : 32;
      variants.push_back({.problem = problem,
                          .target = target,
                          .team = team,
                          .threads = threads,
                          .systems = threads,
                          .ld = rows_of(problem)});
    }
  }
  return variants;
}

std::string name_of(const Variant& variant) {
  if (variant.team != Team::block) return variant.team == Team::thread ? "thread" : "thread-on-copy";
  return fmt::format("block{}-systems{}-ld{}", variant.threads, variant.systems, variant.ld);
}

void write(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path.string());
}

/// Returns whether any variant was built.
bool build(const generator::Problem& problem, generator::Target target, std::int64_t shared_bytes,
           const fs::path& root) {
  const std::string text = generator::to_text(problem);
  const fs::path folder = folder_of(root, problem);
  bool built = false;
  for (Variant& variant : variants_of(problem, target)) {
    const std::string name = name_of(variant);
    try {
      variant.work = work_size(variant);
      if (variant.shared_bytes() > shared_bytes)
        refuse("it needs {} bytes of shared memory", variant.shared_bytes());
      write(folder / (name + ".cubin"), make_cubin(variant));
      // Written last, so that an interrupted build leaves no kernel for the benchmark to find.
      write(folder / (name + ".launch"),
            fmt::format("{} {} {}\n", variant.threads, variant.systems, variant.shared_bytes()));
      fmt::print("{}: {}\n", text, name);
      built = true;
    } catch (const std::exception& error) {
      fmt::print("{}: {} is left out: {}\n", text, name, error.what());
    }
    std::fflush(stdout);
  }
  return built;
}

}  // namespace
}  // namespace shoal::bench::dx

int main(int argc, char** argv) try {
  using namespace shoal;
  CLI::App app("Builds kernels for shoal_bench --cusolverdx. Needs no GPU. Exits 1 if a problem gets none.");
  std::vector<std::string> texts;
  std::string folder;
  std::string arch = "sm_90";
  std::int64_t shared_kib = 227;
  app.add_option("problems", texts, "Each in quotes, such as 'gesv f64 n=2..8'")->required();
  app.add_option("-o,--output", folder, "The folder to add them to")->required();
  app.add_option("--arch", arch, "The card's architecture")->capture_default_str();
  app.add_option("--shared-kib", shared_kib, "The shared memory that the card allows a block")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  const generator::Target target = generator::Target::parse(arch);
  std::vector<generator::Problem> problems;
  for (const std::string& text : texts) {
    for (const generator::Problem& problem : generator::parse_problems(text)) {
      if (problem.n() == 0 || rows_of(problem) == 0 || problem[generator::field::nrhs] == 0)
        refuse("'{}' is empty", generator::to_text(problem));
      if (!bench::is_packed(problem))
        refuse("'{}' must be packed and column-major", generator::to_text(problem));
      if (!bench::dx::takes(problem))
        refuse(
            "'{}' must be a gesv, getrf or getrs with pivoting and no rcond, a syev, or a gesvd without full "
            "vectors",
            generator::to_text(problem));
      problems.push_back(problem);
    }
  }
  bench::dx::write(std::filesystem::path(folder) / "version", bench::dx::version() + '\n');
  bool all = true;
  for (const generator::Problem& problem : problems)
    all &= bench::dx::build(problem, target, shared_kib * 1024, folder);
  return all ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "shoal_cusolverdx: " << error.what() << '\n';
  return 2;
}
