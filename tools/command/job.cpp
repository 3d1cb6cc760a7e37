#include "job.hpp"

#include <string>

#include "all.hpp"
#include "bad_input.hpp"

namespace shoal::command {
namespace {

std::int64_t divide_up(std::int64_t total, std::int64_t part) {
  return total / part + (total % part != 0 ? 1 : 0);
}

void check_a(const ArrayInfo& a, std::optional<std::int64_t> blocks) {
  const std::size_t rank = a.shape.size();
  if ((rank != 2 && rank != 3) || a.shape[rank - 1] != a.shape[rank - 2]) {
    throw bad_input("{}: A has shape {}; it must be (n, n) or (batch, n, n)", a.name, shape_text(a.shape));
  }
  if (blocks && rank != 2) {
    throw bad_input("{}: A has shape {}, but --blocks takes one matrix of shape (n, n)", a.name,
                    shape_text(a.shape));
  }
}

Index b_extents(const ArrayInfo& a, const ArrayInfo& b) {
  const std::int64_t n = a.shape.back();
  const bool batched = a.shape.size() == 3;
  const bool any_batch = a.shape.front() == 1;
  Shape extents = b.shape;
  if (!batched) extents.insert(extents.begin(), 1);
  if (extents.size() == 2) extents.push_back(1);
  if (extents.size() == 3 && extents[1] == n && (!batched || any_batch || extents[0] == a.shape[0])) {
    return {extents[0], extents[1], extents[2]};
  }
  std::string forms = fmt::format("({0},) or ({0}, nrhs)", n);
  if (batched) {
    forms =
        fmt::format("({0}, {1}) or ({0}, {1}, nrhs)", any_batch ? "batch" : std::to_string(a.shape[0]), n);
  } else if (b.shape.size() == 3) {
    forms += "; to share one A over a batch, give it shape (1, n, n)";
  }
  throw bad_input("{}: B has shape {}, but A ({}) has shape {}, so B must be {}", b.name, shape_text(b.shape),
                  a.name, shape_text(a.shape), forms);
}

/// The order that the file has already, so that a chunk is not transposed on its way.
Layout layout_of(const ArrayInfo& array, const Index& extents) {
  return array.fortran_order && extents[0] > 1 ? Layout::interleaved() : Layout::row_major();
}

/// Right-hand sides are cut into equal parts when too few whole systems would fit a chunk: a Fortran-order
/// file is read in stretches only as long as the chunk has systems, and a GPU needs many to be busy.
void choose_chunk(Job& job, std::int64_t elements) {
  constexpr std::int64_t fewest_systems = 64;
  const std::int64_t n = std::max<std::int64_t>(job.chunk.n, 1);
  const std::int64_t systems = std::clamp<std::int64_t>(job.batch, 1, fewest_systems);
  const std::int64_t widest = std::max<std::int64_t>((elements / (n * systems) - n) / 2, 1);
  job.chunk.nrhs = job.nrhs <= widest ? job.nrhs : divide_up(job.nrhs, divide_up(job.nrhs, widest));
  job.chunk_systems =
      std::min(job.batch, std::max<std::int64_t>(elements / (n * (n + 2 * job.chunk.nrhs)), 1));
}

}  // namespace

std::int64_t max_order() { return generator::problem_of(Gesv{}).operation().limit.largest; }

ArraySlice Job::b_slice(std::int64_t first_system, std::int64_t systems, std::int64_t first_column) const {
  if (!blocks) return {{first_system, 0, first_column}, {systems, chunk.n, chunk.nrhs}};
  const std::int64_t first_row = first_system * chunk.n;
  return {{0, first_row, first_column},
          {1, std::min(systems * chunk.n, b_extents[1] - first_row), chunk.nrhs}};
}

Job make_job(const ArrayInfo& a, const ArrayInfo* b, const JobOptions& options) {
  check_a(a, options.blocks);
  const ArrayInfo row_sums{.name = a.name, .shape = {a.shape.begin(), a.shape.end() - 1}, .type = a.type};
  const ArrayInfo& right = b != nullptr ? *b : row_sums;
  const std::int64_t order = a.shape.back();

  Job job;
  job.blocks = options.blocks.has_value();
  job.x_shape = right.shape;
  job.a_extents = {a.shape.size() == 3 ? a.shape[0] : 1, order, order};
  job.b_extents = b_extents(a, right);
  job.batch = options.blocks ? divide_up(order, *options.blocks) : job.b_extents[0];
  job.nrhs = job.b_extents[2];
  const bool shared = job.a_extents[0] == 1 && job.b_extents[0] > 1;
  job.chunk = {.type = promote(a.type, right.type),
               .n = options.blocks.value_or(order),
               .a = shared ? Layout::shared() : layout_of(a, job.a_extents),
               .b = layout_of(right, job.b_extents),
               .x = Layout::row_major(),
               .algorithm = options.algorithm};
  job.large = !job.blocks && (options.large || order > max_order());
  if (job.large) {
    if (options.algorithm != Algorithm::automatic) {
      throw bad_input(
          "--algorithm names one of Shoal's kernels, but another library solves this matrix of "
          "order {}; leave it out",
          order);
    }
    job.chunk.rcond = order > 0 && job.nrhs > 0;
    return job;
  }
  choose_chunk(job, options.chunk_elements);
  job.chunk.rcond = makes_factors(options.algorithm) && job.chunk.n > 0 && job.nrhs > 0;
  job.chunk.equilibrate = job.chunk.rcond;
  generator::make_problem(job.chunk);
  return job;
}

}  // namespace shoal::command
