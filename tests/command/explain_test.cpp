#include <doctest/doctest.h>

#include "chosen_kernel.hpp"
#include "two_kernels.hpp"

namespace shoal::test {
namespace {

TEST_CASE("explain shows each kernel of a source that has several, with its own registers") {
  const generator::Problem problem = TwoKernels::problem();
  const generator::Target target{.sm = 90};
  const generator::Decision choice = generator::decide(problem, target);
  const command::Report report = command::explain(
      command::ChosenKernel{problem, target, choice, generator::emit(problem, choice.config)});

  CHECK(report.json.at("name") == "shoal_toy_f64_n3");
  CHECK(report.json.at("systems_per_block") == 32);
  CHECK(report.json.at("handed_bytes_per_system") == TwoKernels::handed_bytes);
  REQUIRE(report.json.at("later_kernels").size() == 1);
  const command::Json& second = report.json.at("later_kernels").front();
  CHECK(second.at("name") == "shoal_toy_f64_n3_step2");
  CHECK(second.at("threads") == 64);
  CHECK(second.at("systems_per_block") == 8);
  CHECK(second.at("registers") > 0);
  CHECK(second.at("registers") != report.json.at("registers"));
  CHECK(report.text.find("shoal_toy_f64_n3_step2\nlaunch          8 systems, 64 threads") !=
        std::string::npos);
}

}  // namespace
}  // namespace shoal::test
