// Builds emitted source into a shared object with the system's C++ compiler.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <vector>

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "headers.hpp"
#include "host/sanitizers.hpp"
#include "host/temporary_folder.hpp"
#include "kernels/compiler.hpp"

namespace shoal::detail {
namespace {

using Words = std::vector<std::string>;

Words compiler_command() {
  Words words{
      "c++",   "-std=c++17", "-O1",  "-ffp-contract=off", "-fno-strict-aliasing", "-fvisibility=hidden",
      "-fPIC", "-shared",    "-pipe"};
#ifdef SHOAL_ADDRESS_SANITIZER
  // A process holds one compiler's sanitizer runtime.
  words.front() = SHOAL_BUILD_CXX;
  // Watching scopes would add half to the time of a compile.
  words.insert(words.end(), {"-fsanitize=address", "-fno-sanitize-address-use-after-scope"});
#endif
  if (const char* chosen = std::getenv("SHOAL_HOST_CXX"); chosen != nullptr && *chosen != '\0') {
    words.front() = chosen;
  }
  return words;
}

[[noreturn]] void cannot_start(std::string_view program, std::string_view cause) {
  throw Error(
      Error::Kind::unavailable,
      fmt::format("the host back end needs a C++ compiler, and could not start '{}' ({}). Install g++, "
                  "or set SHOAL_HOST_CXX to a compiler",
                  program, cause));
}

// Runs a program, and returns what it printed.
//
// A process that ignores SIGCHLD, or reaps children in a handler, never learns how one ended. So a shell,
// which interprets none of the words, starts the program and writes its status to a file.
std::string run(Words words, const TemporaryFolder& folder) {
  const std::string program = words.front();
  folder.write("status", "");
  words.insert(words.begin(), {"/bin/sh", "-c", R"(file=$1; shift; "$@"; printf %s $? >"$file")", "sh",
                               folder.path() / "status"});
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder.path() / "log").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  // The compiler waits for children of its own.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) cannot_start(program, std::generic_category().message(error));
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  std::string log = folder.read("log");
  const std::string status = folder.read("status");
  if (status == "126") cannot_start(program, "it is not executable");
  if (status == "127") cannot_start(program, "it was not found");
  if (status != "0") throw Error(Error::Kind::compilation, fmt::format("'{}' failed:\n{}", program, log));
  return log;
}

class HostCompiler final : public Compiler {
 public:
  [[nodiscard]] std::string device() const override { return "host"; }

  [[nodiscard]] std::string version() const override {
    const std::scoped_lock lock(mutex_);
    if (version_.empty()) {
      const TemporaryFolder folder;
      const auto first_line = [&](const char* option) {
        const std::string text = run({command_.front(), option}, folder);
        return text.substr(0, text.find('\n'));
      };
      version_ = fmt::format("{} for {}", first_line("--version"), first_line("-dumpmachine"));
    }
    return version_;
  }

  [[nodiscard]] std::vector<std::string> usable_versions() const override { return {version()}; }

  [[nodiscard]] std::string settings() const override {
    return fmt::to_string(fmt::join(command_.begin() + 1, command_.end(), " "));
  }

  [[nodiscard]] std::string compile(const generator::Source& source) const override {
    const TemporaryFolder folder;
    for (const templates::Header& header : templates::included_by(source.text))
      folder.write(header.name, header.text);
    folder.write("kernel.cpp", source.text);
    Words words = command_;
    words.insert(words.end(),
                 {"-I", folder.path(), folder.path() / "kernel.cpp", "-o", folder.path() / "kernel.so"});
    run(std::move(words), folder);
    return folder.read("kernel.so");
  }

 private:
  Words command_ = compiler_command();
  mutable std::mutex mutex_;
  mutable std::string version_;
};

}  // namespace

std::unique_ptr<Compiler> make_host_compiler() { return std::make_unique<HostCompiler>(); }

}  // namespace shoal::detail
