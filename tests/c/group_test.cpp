#include <array>

#include <shoal/group.h>

#include "rig.hpp"

namespace shoal::test {
namespace {

struct TwoMembers : Rig {
  TwoMembers() {
    const int devices[] = {ordinal, ordinal};
    check_success(shoalGroupCreate(&group, 2, devices, 0, nullptr));
  }
  TwoMembers(const TwoMembers&) = delete;
  TwoMembers& operator=(const TwoMembers&) = delete;
  ~TwoMembers() { shoalGroupDestroy(group); }

  const int ordinal = engine.device().ordinal().value_or(SHOAL_DEVICE_HOST);
  shoalGroup_t group = nullptr;
};

TEST_CASE_FIXTURE(TwoMembers, "a group runs a plan on host memory, and describes its members") {
  const double a[] = {2, 0, 4};
  double x[] = {6, 5, 8};
  std::array<int, 3> info{};
  shoalArguments_t arguments = batch_of(3);
  arguments.a.data = a;
  arguments.b.data = arguments.x.data = x;
  arguments.info = info.data();
  const OwnedPlan plan = plan_of(handle, "gesv f64 n=1");
  check_success(shoalGroupRun(group, plan.get(), &arguments, nullptr));
  CHECK(std::to_array(x) == std::array{3., 5., 2.});
  CHECK(info == std::array{0, 1, 0});

  std::array<int, 3> found{};
  check_success(shoalGroupGetCount(group, found.data()));
  check_success(shoalGroupGetDevice(group, 1, &found[1]));
  check_success(shoalGroupGetRoute(group, 1, 1, &found[2]));
  CHECK(found == std::array<int, 3>{2, ordinal, SHOAL_ROUTE_SAME_DEVICE});
  check_status(shoalGroupGetRoute(group, 0, 2, found.data()), "to is 2, but the group's members are 0 to 1");
  check_status(shoalGroupRun(nullptr, plan.get(), &arguments, nullptr), "group is null",
               SHOAL_STATUS_NOT_INITIALIZED);
}

TEST_CASE_FIXTURE(TwoMembers, "a large product takes flat and distributed matrices") {
  const float a[] = {1, 2, /* padding */ 9, 3, 4};
  std::array<float, 4> c{1, 1, 1, 1};
  const float beta = 10;
  shoalDistributed_t spread = nullptr;
  check_success(shoalDistributedCreate(group, SHOAL_TYPE_F32, 2, 2, SHOAL_SPLIT_COLUMNS, &spread));
  const shoalMatrix_t flat{a, 2, 2, 3, nullptr};
  const shoalMatrix_t kept{nullptr, 0, 0, 0, spread};
  check_success(shoalGroupCopy(group, SHOAL_TYPE_F32, &flat, &kept, nullptr));
  shoalPart_t part{};
  check_success(shoalDistributedGetPart(spread, 1, &part));
  CHECK(std::array{part.first_row, part.rows, part.first_column, part.columns} ==
        std::array<std::int64_t, 4>{0, 2, 1, 1});

  shoalLargeGemm_t product{sizeof product,
                           SHOAL_TYPE_F32,
                           SHOAL_OP_T,
                           SHOAL_OP_N,
                           SHOAL_DISTRIBUTION_ROWS,
                           flat,
                           kept,
                           {c.data(), 2, 2, 0, nullptr},
                           nullptr,
                           &beta};
  shoalTraffic_t traffic{};
  check_success(shoalGroupGemm(group, &product, &traffic, nullptr));
  CHECK(c == std::array<float, 4>{15, 21, 21, 35});
  CHECK(traffic.distribution == SHOAL_DISTRIBUTION_ROWS);
  CHECK(traffic.bytes > 0);

  const auto refused = [&](const char* message, auto change) {
    shoalLargeGemm_t changed = product;
    change(changed);
    check_status(shoalGroupGemm(group, &changed, nullptr, nullptr), message);
  };
  refused("b was created with another type", [](auto& one) { one.type = SHOAL_TYPE_F64; });
  refused("b is distributed", [](auto& one) { one.b.rows = 2; });
  refused("distribution is 4", [](auto& one) { one.distribution = 4; });
  refused("description.size is 0", [](auto& one) { one.size = 0; });
  check_status(shoalDistributedGetPart(spread, 2, &part), "no part 2");
  check_success(shoalDistributedDestroy(spread));
}

TEST_CASE("a bad group is refused") {
  shoalGroup_t group = nullptr;
  const int devices[] = {SHOAL_DEVICE_HOST, -7};
  check_status(shoalGroupCreate(&group, 2, devices, 0, nullptr), "one of devices is -7");
  check_status(shoalGroupCreate(&group, 1, nullptr, 0, nullptr), "devices is null");
  check_status(shoalGroupCreate(&group, 1, devices, -1, nullptr), "memory_cap");
  CHECK(group == nullptr);
}

}  // namespace
}  // namespace shoal::test
