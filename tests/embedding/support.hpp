#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

#include "scratch.hpp"

namespace shoal::test {

/// A batch with a known solution, which differs from seed to seed.
struct Systems {
  static constexpr int batch = 70;

  Systems(int n, int seed);
  [[nodiscard]] bool solved_by(const std::vector<double>& answer) const;

  std::vector<double> a, b, x;
};

/// Whether a plan for Gesv{.n = n} gets such a batch right.
bool solves(const Engine& engine, const Plan& plan, int n, int seed = 0);

/// Options under which nothing is found on disk but what is in `cache`.
EngineOptions isolated(Device device, const std::filesystem::path& cache = {});

/// Polls. The limit of two minutes only turns a hang into a failure.
bool eventually(const std::function<bool()>& condition);

/// Runs the current test case again in a new process, checks that it passes and exits cleanly, and returns
/// true. In that process it returns false, and nothing has touched the driver. `environment` is NAME=VALUE.
bool rerun_alone(const std::string& environment = {});

/// The libcuda.so.1 made of fake_driver.cpp.
std::filesystem::path fake_driver();
/// A NAME=VALUE for the shell, under which that is the driver.
std::string with_fake_driver();

/// A host engine whose compiles wait to be let go.
class HeldCompiler {
 public:
  HeldCompiler();
  ~HeldCompiler() { release(); }

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] int started() const;
  [[nodiscard]] bool reaches(int compiles) const;
  void release() const;
  void set_failing(bool failing) const;

 private:
  Scratch folder_;
  Engine engine_;
};

}  // namespace shoal::test
