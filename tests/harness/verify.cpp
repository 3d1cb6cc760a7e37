#include "verify.hpp"

#include <string>

#include <fmt/format.h>

#include "scalars.hpp"

namespace shoal::test {

namespace {

std::string numbers_if_few(const System& system, const Answer& answer) {
  if (system.a.values().size() + system.b.values().size() > 24) return {};
  std::string text = "\n  given a = " + to_text(system.a) + "\n  given b = " + to_text(system.b);
  for (const auto& [name, output] : answer.outputs) text += fmt::format("\n  {} = {}", name, to_text(output));
  return text;
}

}  // namespace

void verify_answers(const Kernel& kernel, const Call& call, const std::vector<Answer>& answers) {
  for (std::size_t k = 0; k < answers.size(); ++k) {
    const System& system = call.batch[k];
    const Answer& answer = answers[k];
    std::string fault;
    if (answer.info.value_or(system.info) != system.info) {
      fault = fmt::format("info is {}, not {}", *answer.info, system.info);
    } else if (!answer.outputs.empty()) {
      fault = judge(kernel.mixture ? of_order(kernel.problem, kernel.mixture->orders[k]) : kernel.problem,
                    system, answer.outputs)
                  .fault();
    }
    if (fault.empty()) continue;
    fail(fmt::format("system {} of {} ({}, {} x {}): {}\n  {}{}", k, answers.size(), system.kind,
                     system.a.rows(), system.a.columns(), fault, to_text(call.placement),
                     numbers_if_few(system, answer)));
  }
}

std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, const Placement& placement) {
  std::vector<Answer> answers = launch(kernel, batch, placement);
  verify_answers(kernel, {batch, placement}, answers);
  return answers;
}

std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, Random& random) {
  return verify(kernel, batch, any_placement(random));
}

std::vector<Answer> verify_each(const Kernel& kernel, const Batch& systems, Random& random) {
  if (!shares_an_operand(kernel.problem)) return verify(kernel, systems, random);
  std::vector<Answer> answers;
  for (const System& system : systems) {
    Batch pair(2, system);
    if (!shares_b(kernel.problem)) {
      pair[0].b = rounded(kernel.problem.type(), system.b * -1.0);
      if (system.x) pair[0].x = *system.x * -1.0;
    }
    answers.push_back(verify(kernel, pair, random).back());
  }
  return answers;
}

void verify_lapack_kinds(const Kernel& kernel, Random& random) {
  verify_each(kernel,
              batch_of(lapack_kinds, [&](Index kind) { return lapack_kind(kernel.problem, kind, random); }),
              random);
}

void verify_extreme_kind(const Kernel& kernel, Random& random) {
  verify_each(kernel,
              {lapack_kind(kernel.problem, random.between(lapack_kinds - 3, lapack_kinds - 1), random)},
              random);
}

void verify_samples(const Kernel& kernel, Random& random) {
  const Batch batch = sample_batch(kernel.problem, kernel.systems_per_block + 2, random);
  verify(kernel, with_any_scalars(kernel.problem, batch, random), random);
}

}  // namespace shoal::test
