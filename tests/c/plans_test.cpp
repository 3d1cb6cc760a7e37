#include <complex>
#include <cstdlib>
#include <map>
#include <thread>

#include "rig.hpp"

namespace shoal::test {
namespace {

void run_well(const OwnedPlan& plan, const shoalArguments_t& arguments) {
  check_success(shoalPlanRun(plan.get(), &arguments, nullptr));
}

TEST_CASE_FIXTURE(Rig, "a plan takes strides, pointer arrays and every output, and outlives its handle") {
  const OwnedPlan plan = plan_of(Rig().handle, "GESV f32 n=2 b=Pointers keep_factors rcond");
  Buffer a(engine, std::vector<float>{0, 2, 4, 0, /* padding */ 9, /* singular */ 1, 2, 2, 4});
  Buffer b(engine, std::vector<float>{5, 6, 8, 2});
  Buffer pointers(engine, std::vector<float*>{b.data() + 2, b.data()});
  Buffer<float> rcond(engine, 2);
  Buffer<int> pivots(engine, 4);
  Buffer<int> info(engine, 2);
  Buffer failures(engine, std::vector{0});
  shoalArguments_t arguments = batch_of(2);
  arguments.a = {a.data(), 5};
  arguments.b.data = arguments.x.data = pointers.data();
  arguments.pivots.data = pivots.data();
  arguments.rcond.data = rcond.data();
  arguments.info = info.data();
  arguments.failures = failures.data();
  run_well(plan, arguments);
  CHECK(b.to_vector() == std::vector<float>{5, 6, 1, 2});
  CHECK(rcond.to_vector() == std::vector<float>{0.5, 0});
  CHECK(pivots.to_vector() == std::vector{2, 2, 2, 2});
  CHECK(info.to_vector() == std::vector{0, 2});
  CHECK(failures.to_vector() == std::vector{1});

  arguments.a.stride = 3;
  check_status(shoalPlanRun(plan.get(), &arguments, nullptr),
               "shoalPlanRun: a is written, but at a stride of 3");
  arguments.a = {};
  check_status(shoalPlanRun(plan.get(), &arguments, nullptr), "a is null");
}

TEST_CASE_FIXTURE(
    Rig, "lds gives the leading dimensions that the layouts leave open, in the order of the fields") {
  const OwnedPlan plan = plan_of(handle, "gesv f32 n=2 a=column-major:open x=row-major:open");
  Buffer a(engine, std::vector<float>{2, 0, /* padding */ 9, 0, 4});
  Buffer b(engine, std::vector<float>{6, 8});
  Buffer x(engine, std::vector<float>(3, 7));
  const std::int64_t lds[] = {3, 2};
  shoalArguments_t arguments = batch_of(1);
  arguments.a.data = a.data();
  arguments.b.data = b.data();
  arguments.x.data = x.data();
  arguments.lds = lds;
  run_well(plan, arguments);
  CHECK(x.to_vector() == std::vector<float>{3, 7, 2});
  check_status(shoalPlanRun(plan_of(handle, "gesv f32 n=0").get(), &arguments, nullptr),
               "no layout of the plan is open");
}

TEST_CASE_FIXTURE(Rig, "a complex plan reads scalars of its type, and writes real logarithms") {
  using Complex = std::complex<float>;
  const Complex alpha{0, 1};
  const Complex beta{2, 0};
  const Buffer a(engine, std::vector<Complex>{{0, 2}});
  Buffer y(engine, std::vector<Complex>{{1, 1}});
  shoalArguments_t product = batch_of(1);
  product.a.data = product.x.data = a.data();
  product.y.data = y.data();
  product.alpha = &alpha;
  product.beta = &beta;
  run_well(plan_of(handle, "gemv c64 n=1"), product);
  CHECK(y.to_vector()[0] == Complex{2, -2});

  Buffer<double> logarithm(engine, 1);
  Buffer<std::complex<double>> sign(engine, 1);
  shoalArguments_t determinant = batch_of(1);
  determinant.sign.data = sign.data();
  determinant.logarithm.data = logarithm.data();
  run_well(plan_of(handle, "det c128 n=0 logarithm"), determinant);
  CHECK(sign.to_vector()[0] == 1.0);
  CHECK(logarithm.to_vector()[0] == 0);
}

TEST_CASE_FIXTURE(Rig, "a shifted posv takes real scalars, a mask, and factors that follow a's layout") {
  using Complex = std::complex<float>;
  Buffer entries(engine, std::vector<Complex>{1, 1, /* factors */ 0, 0, /* b */ 18, 18});
  Buffer pointers(engine,
                  std::vector{entries.data(), entries.data() + 1, entries.data() + 2, entries.data() + 3});
  const Buffer scalars(engine, std::vector<float>{0, 5, 0, 4});
  Buffer integers(engine, std::vector{0, 1, /* info */ 7, 7});
  shoalArguments_t arguments = batch_of(2);
  arguments.a.data = pointers.data();
  arguments.factors.data = pointers.data() + 2;
  arguments.b.data = arguments.x.data = entries.data() + 4;
  arguments.alphas.data = scalars.data();
  arguments.betas = {scalars.data() + 3, SHOAL_STRIDE_SHARED};
  arguments.mask.data = integers.data();
  arguments.info = integers.data() + 2;
  run_well(plan_of(handle, "posv c64 n=1 a=pointers keep_factors shifted masked"), arguments);
  CHECK(entries.to_vector() == std::vector<Complex>{1, 1, 0, 3, 18, 2});
}

TEST_CASE_FIXTURE(Rig, "an assembly in the text form gets its data") {
  const double entry = 4;
  Buffer<double> x(engine, 1);
  shoalArguments_t arguments = batch_of(1);
  arguments.x.data = x.data();
  arguments.data = &entry;
  arguments.data_bytes = sizeof entry;
  run_well(plan_of(handle,
                   "inverse f64 n=1 data_bytes=8 "
                   "assembly=typedef%20double%20Data;Data%20matrix(Data%20d,long,int,int){return%20d;}"),
           arguments);
  CHECK(x.to_vector().front() == 0.25);
}

TEST_CASE_FIXTURE(Rig, "an inverse's x follows the layout of a") {
  const OwnedPlan plan = plan_of(handle, "inverse c128 n=2 a=pointers:3");
  Buffer a(engine, std::vector<std::complex<double>>{2, 0, 9, 0, 4});
  Buffer pointers(engine, std::vector<void*>{a.data()});
  Buffer<int> info(engine, 1);
  shoalArguments_t arguments = batch_of(1);
  arguments.a.data = arguments.x.data = pointers.data();
  arguments.info = info.data();
  run_well(plan, arguments);
  CHECK(a.to_vector() == std::vector<std::complex<double>>{0.5, 0, 9, 0, 0.25});
}

TEST_CASE_FIXTURE(Rig, "each operand of C++ has a field of its name, which reaches it") {
  // Neither takes an operand that the other does.
  const char* const usual = "getrf f64 n=0";
  const char* const other = "gesv f64 n=0 rhs consume data_bytes=1 assembly=x";
  shoalArguments_t arguments{};
#define SHOAL_OPERAND(name) std::pair{#name, &arguments.name},
  const std::map<std::string_view, shoalOperand_t*> fields{
#include "operand_names.inc"
  };
#undef SHOAL_OPERAND
  CHECK(fields.size() == std::size(operand_fields));
  for (const OperandField& field : operand_fields) {
    const std::string name(field.name);
    CAPTURE(name);
    REQUIRE(fields.contains(name));
    arguments = batch_of(1);
    fields.at(name)->data = &arguments;
    const OwnedPlan plan = plan_of(handle, name == "a" || name == "pivots" ? other : usual);
    check_status(shoalPlanRun(plan.get(), &arguments, nullptr), ": " + name + " is given");
  }
}

TEST_CASE_FIXTURE(Rig, "arguments from another release serve unless they set an unknown field") {
  const OwnedPlan plan = plan_of(handle, "gesv f64 n=0");
  struct {
    shoalArguments_t known;
    std::int64_t later;
  } grown{batch_of(1), 0};
  // The first release's size, for ever.
  grown.known.size = 224;
  run_well(plan, grown.known);
  grown.known.size = sizeof grown;
  run_well(plan, grown.known);
  grown.later = 1;
  check_status(shoalPlanRun(plan.get(), &grown.known, nullptr), "later release");
  for (const std::size_t size : {0, 216, 225, 1 << 20}) {
    grown.known.size = size;
    check_status(shoalPlanRun(plan.get(), &grown.known, nullptr),
                 "arguments.size is " + std::to_string(size));
  }
}

TEST_CASE_FIXTURE(Rig, "several batches run in turn, from structs of any release's size") {
  const OwnedPlan plan = plan_of(handle, "gemv c64 n=1");
  Buffer values(engine, std::vector<std::complex<float>>{3, 0, 0});
  struct Later {
    shoalArguments_t known = batch_of(1);
    std::int64_t added = 0;
  } batches[2];
  for (int i = 0; i < 2; ++i) {
    batches[i].known.size = sizeof(Later);
    batches[i].known.a.data = batches[i].known.x.data = values.data() + i;
    batches[i].known.y.data = values.data() + i + 1;
  }
  const auto run_both = [&] { return shoalPlanRunAll(plan.get(), 2, &batches[0].known, nullptr); };
  batches[1].known.batch = -1;
  check_status(run_both(), "in batch 1: batch is -1");
  CHECK(values.to_vector() == std::vector<std::complex<float>>{3, 0, 0});
  batches[1].known.batch = 1;
  check_success(run_both());
  CHECK(values.to_vector() == std::vector<std::complex<float>>{3, 9, 81});

  batches[1].known.size = sizeof(shoalArguments_t);
  check_status(run_both(), "in batch 1: arguments.size differs");
  check_status(shoalPlanRunAll(plan.get(), 1, nullptr, nullptr), "batches is null");
  check_success(shoalPlanRunAll(plan.get(), 0, nullptr, nullptr));
}

TEST_CASE_FIXTURE(Rig, "a mixed plan takes its orders and offsets") {
  const std::int32_t orders[] = {1, 0, 1};
  const std::int64_t sides[] = {1, 0, 0};
  shoalPlan_t made = nullptr;
  check_status(shoalPlanCreateMixed(handle, "gesv f64 n=3", 3, orders, nullptr, nullptr, &made),
               "leave n at 0");
  check_status(shoalPlanCreateMixed(handle, "syev f64", 3, orders, nullptr, nullptr, &made),
               "syev takes no batch");
  check_status(shoalPlanCreateMixed(handle, "gesv f64", 3, nullptr, nullptr, nullptr, &made),
               "orders is null");
  check_success(shoalPlanCreateMixed(handle, "trsm f64", 3, orders, nullptr, sides, &made));
  const OwnedPlan plan(made, shoalPlanDestroy);
  const Buffer a(engine, std::vector{2., 4.});
  Buffer x(engine, std::vector{8., 6.});
  shoalArguments_t arguments = batch_of(3);
  arguments.a.data = a.data();
  arguments.b.data = arguments.x.data = x.data();
  run_well(plan, arguments);
  CHECK(x.to_vector() == std::vector{2., 3.});
}

TEST_CASE_FIXTURE(Rig, "null arguments and bad problems give a status, a message and no object") {
  const OwnedPlan good = plan_of(handle, "gesv f64 n=0");
  shoalPlan_t plan = good.get();
  check_status(shoalPlanCreate(handle, "gesv f16 n=3", &plan), "unknown type 'f16'");
  CHECK(plan == nullptr);
  check_status(shoalPlanCreate(handle, nullptr, &plan), "problem is null");
  check_status(shoalPlanCreate(handle, "gesv f64 n=3", nullptr), "plan is null");
  check_status(shoalPlanRun(good.get(), nullptr, nullptr), "arguments is null");
  check_status(shoalPlanRun(nullptr, nullptr, nullptr), "plan is null", SHOAL_STATUS_NOT_INITIALIZED);
  check_status(shoalPlanDestroy(nullptr), "plan is null", SHOAL_STATUS_NOT_INITIALIZED);
  check_status(shoalDestroy(nullptr), "handle is null", SHOAL_STATUS_NOT_INITIALIZED);
  check_status(shoalCreate(nullptr), "handle is null");
  check_status(shoalGetStream(handle, nullptr), "stream is null");

  shoalHandle_t other = handle;
  check_status(shoalCreateOnDevice(&other, -3), "device is -3");
  CHECK(other == nullptr);
  if (Device::cuda_count() == 0) {
    check_status(shoalCreate(&other), "driver", SHOAL_STATUS_NOT_INITIALIZED);
  } else {
    check_status(shoalCreateOnDevice(&other, 1000), "no GPU 1000");
  }
}

TEST_CASE("cache-only mode has a status of its own") {
  setenv("SHOAL_CACHE_ONLY", "1", 1);
  const Rig rig;
  unsetenv("SHOAL_CACHE_ONLY");
  shoalPlan_t plan = nullptr;
  check_status(shoalPlanCreate(rig.handle, "getrf f32 n=5 a=row-major:977", &plan), "getrf f32 n=5",
               SHOAL_STATUS_CACHE_MISS);
}

TEST_CASE_FIXTURE(Rig, "a handle keeps its stream") {
  shoalStream_t stream = nullptr;
  CHECK(shoalSetStream(handle, reinterpret_cast<shoalStream_t>(this)) == 0);
  CHECK(shoalGetStream(handle, &stream) == 0);
  CHECK(static_cast<void*>(stream) == static_cast<void*>(this));
}

TEST_CASE_FIXTURE(Rig, "the last message is the thread's own, and outlasts a success") {
  shoalDestroy(nullptr);
  std::string at_first = "unread";
  std::thread([&] {
    at_first = shoalGetLastErrorMessage();
    shoalCreate(nullptr);
  }).join();
  CHECK(at_first.empty());
  CHECK(shoalSetStream(handle, nullptr) == 0);
  CHECK(std::string(shoalGetLastErrorMessage()) == "shoalDestroy: handle is null");
  CHECK(std::string(shoalGetStatusName(SHOAL_STATUS_CACHE_MISS)) == "SHOAL_STATUS_CACHE_MISS");
  CHECK(std::string(shoalGetStatusString(SHOAL_STATUS_ALLOC_FAILED)) == "out of memory");
  CHECK(std::string(shoalGetStatusName(-5)) == "unknown");
}

}  // namespace
}  // namespace shoal::test
