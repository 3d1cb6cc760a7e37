#include "outputs.hpp"

#include "bad_input.hpp"
#include "interruption.hpp"

namespace shoal::command {

Outputs::Outputs(const SolveOptions& options, const Job& job) {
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
  x_replaces_b_ = options.b && x_ && x_->replaces(*options.b);
}

Files Outputs::with(Array* a, Array* b) {
  return {.a = a,
          .b = b,
          .x = x_ ? &*x_ : nullptr,
          .info = info_ ? &*info_ : nullptr,
          .x_replaces_b = x_replaces_b_};
}

void Outputs::commit() {
  if (x_) x_->close();
  if (info_) info_->close();
  DeferredInterruption::check();
  if (x_) x_->commit();
  if (info_) info_->commit();
}

void Outputs::discard() {
  x_.reset();
  info_.reset();
}

}  // namespace shoal::command
