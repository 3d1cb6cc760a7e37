#include "assembly.hpp"

namespace shoal::test {
namespace {

constexpr const char* array_reader =
    R"(struct Data { Element* a; Element* b; Element* x; int* mask; int n; int nrhs; int m; };
__device__ Element matrix(const Data& d, long long k, int i, int j) { return d.a[(k * d.n + j) * d.m + i]; }
__device__ Element rhs(const Data& d, long long k, int i, int j) { return d.b[(k * d.nrhs + j) * d.n + i]; }
__device__ void consume(const Data& d, long long k, int i, int j, Element x) {
  const long long place = (k * d.nrhs + j) * d.n + i;
  d.x[place] = d.x[place] + x;
  d.b[place] = Element{};
  if (d.mask) d.mask[k] = 0;
  d.a[(k * d.n + i) * d.n + i] = Element{};
})";

generator::Shape packed_shape(const Problem& problem, Index columns) {
  return {.name = {},
          .element = generator::element_type(problem.type()),
          .rows = rows_of(problem),
          .columns = columns};
}

}  // namespace

Problem with_test_assembly(Problem problem) {
  problem.set(field::assembly, generator::UserSource(array_reader))
      .set(field::data_bytes, sizeof(AssemblyArrays::Data));
  return problem;
}

AssemblyArrays::AssemblyArrays(const Problem& problem, Index batch)
    : a_(packed_shape(problem, problem.n()), batch),
      b_(packed_shape(problem, problem[field::nrhs]), batch),
      x_(packed_shape(problem, problem[field::nrhs]), batch),
      data_{{},
            {},
            {},
            {},
            static_cast<int>(problem.n()),
            static_cast<int>(problem[field::nrhs]),
            static_cast<int>(rows_of(problem))} {
  x_.fill(0);
}

void AssemblyArrays::set(Index k, const Operands& inputs) {
  a_.set(k, inputs.at("a"));
  b_.set(k, inputs.at("b"));
}

UserData AssemblyArrays::upload(const Engine& engine, void* mask) {
  for (Storage* array : {&a_, &b_, &x_}) array->upload(engine);
  data_ = {a_.address(), b_.address(), x_.address(), mask, data_.n, data_.nrhs, data_.m};
  return &data_;
}

void AssemblyArrays::download() {
  for (Storage* array : {&a_, &b_, &x_}) array->download();
}

}  // namespace shoal::test
