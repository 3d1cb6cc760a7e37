#include <shoal/group.h>

#include <variant>

#include <shoal/group.hpp>

#include "given.hpp"
#include "operands.hpp"
#include "plans.hpp"

struct shoalGroup {
  shoal::Group group;
};

struct shoalDistributed {
  shoal::Type type;
  std::variant<shoal::DistributedMatrix<float>, shoal::DistributedMatrix<double>,
               shoal::DistributedMatrix<std::complex<float>>, shoal::DistributedMatrix<std::complex<double>>>
      matrix;
};

namespace shoal::c {
namespace {

const Group& group_of(shoalGroup_t group) {
  return required("group", group, SHOAL_STATUS_NOT_INITIALIZED).group;
}

Type type_of(shoalType_t type) {
  return chosen("type", type, {Type::f32, Type::f64, Type::c64, Type::c128},
                "SHOAL_TYPE_F32, SHOAL_TYPE_F64, SHOAL_TYPE_C64 or SHOAL_TYPE_C128");
}

std::size_t member_of(const Group& group, const char* name, int member) {
  const auto count = std::ssize(group.devices());
  if (member < 0 || member >= count)
    refuse_value(name, member, "but the group's members are 0 to " + std::to_string(count - 1));
  return member;
}

MatrixView view_of(const std::string& name, Type type, const shoalMatrix_t& given) {
  if (given.distributed == nullptr) {
    return with_element(type, [&]<class T>(T) {
      return MatrixView(static_cast<T*>(const_cast<void*>(given.data)), given.rows, given.columns,
                        given.ld == 0 ? std::nullopt : std::optional(given.ld));
    });
  }
  if (given.data != nullptr || given.rows != 0 || given.columns != 0 || given.ld != 0)
    refuse(name + " is distributed, so its data and sizes must be left at zero");
  if (given.distributed->type != type) refuse(name + " was created with another type than this call's");
  return std::visit([](auto& matrix) { return MatrixView(matrix); }, given.distributed->matrix);
}

LargeGemm product_of(const shoalLargeGemm_t* description) {
  const shoalLargeGemm_t given = current_form("description", description, "shoalLargeGemm_t",
                                              offsetof(shoalLargeGemm_t, beta) + sizeof(void*));
  const Type type = type_of(given.type);
  return {.a = view_of("a", type, given.a),
          .b = view_of("b", type, given.b),
          .c = view_of("c", type, given.c),
          .alpha = typed_scalar(type, given.alpha),
          .beta = typed_scalar(type, given.beta),
          .op_a = op_of("op_a", given.op_a),
          .op_b = op_of("op_b", given.op_b),
          .distribution = chosen(
              "distribution", given.distribution,
              {Distribution::automatic, Distribution::columns, Distribution::rows, Distribution::inner},
              "SHOAL_DISTRIBUTION_AUTOMATIC, _COLUMNS, _ROWS or _INNER")};
}

}  // namespace
}  // namespace shoal::c

using shoal::c::group_of;
using shoal::c::guarded;
using shoal::c::member_of;
using shoal::c::required;

shoalStatus_t shoalGroupCreate(shoalGroup_t* group, int count, const int* devices, int64_t memory_cap,
                               const shoalOptions_t* options) {
  return guarded(__func__, [&] {
    required("group", group) = nullptr;
    shoal::c::check_count("count", count);
    shoal::GroupOptions own{.engine = shoal::c::engine_options(options)};
    for (int i = 0; i < count; ++i)
      own.devices.push_back(shoal::c::device_of("one of devices", (&required("devices", devices))[i]));
    if (memory_cap != 0) own.memory_cap = memory_cap;
    *group = new shoalGroup{shoal::Group(own)};
  });
}

shoalStatus_t shoalGroupDestroy(shoalGroup_t group) {
  return guarded(__func__, [&] { delete &required("group", group, SHOAL_STATUS_NOT_INITIALIZED); });
}

shoalStatus_t shoalGroupGetCount(shoalGroup_t group, int* count) {
  return guarded(__func__,
                 [&] { required("count", count) = static_cast<int>(group_of(group).devices().size()); });
}

shoalStatus_t shoalGroupGetDevice(shoalGroup_t group, int member, int* device) {
  return guarded(__func__, [&] {
    const shoal::Group& own = group_of(group);
    required("device", device) =
        own.devices()[member_of(own, "member", member)].ordinal().value_or(SHOAL_DEVICE_HOST);
  });
}

shoalStatus_t shoalGroupGetRoute(shoalGroup_t group, int from, int to, shoalRoute_t* route) {
  return guarded(__func__, [&] {
    const shoal::Group& own = group_of(group);
    required("route", route) =
        static_cast<shoalRoute_t>(own.route(member_of(own, "from", from), member_of(own, "to", to)));
  });
}

shoalStatus_t shoalGroupRun(shoalGroup_t group, shoalPlan_t plan, const shoalArguments_t* arguments,
                            shoalStream_t stream) {
  return guarded(__func__, [&] {
    const shoalPlan& own = shoalPlan::of(plan);
    group_of(group).run(own.plan(), own.typed(arguments), stream);
  });
}

shoalStatus_t shoalDistributedCreate(shoalGroup_t group, shoalType_t type, int64_t rows, int64_t columns,
                                     shoalSplit_t split, shoalDistributed_t* matrix) {
  return guarded(__func__, [&] {
    using shoal::Split;
    required("matrix", matrix) = nullptr;
    const shoal::Type own = shoal::c::type_of(type);
    const Split way = shoal::c::chosen("split", split, {Split::rows, Split::columns, Split::replicated},
                                       "SHOAL_SPLIT_ROWS, SHOAL_SPLIT_COLUMNS or SHOAL_SPLIT_REPLICATED");
    *matrix = shoal::c::with_element(own, [&]<class T>(T) {
      return new shoalDistributed{own, shoal::DistributedMatrix<T>(group_of(group), rows, columns, way)};
    });
  });
}

shoalStatus_t shoalDistributedGetPart(shoalDistributed_t matrix, int member, shoalPart_t* part) {
  return guarded(__func__, [&] {
    shoal::c::check_count("member", member);
    const auto part_of = [&](auto& own) {
      const auto found = own.part(member);
      return shoalPart_t{found.data, found.first_row, found.rows, found.first_column, found.columns};
    };
    required("part", part) =
        std::visit(part_of, required("matrix", matrix, SHOAL_STATUS_NOT_INITIALIZED).matrix);
  });
}

shoalStatus_t shoalDistributedDestroy(shoalDistributed_t matrix) {
  return guarded(__func__, [&] { delete &required("matrix", matrix, SHOAL_STATUS_NOT_INITIALIZED); });
}

shoalStatus_t shoalGroupCopy(shoalGroup_t group, shoalType_t type, const shoalMatrix_t* from,
                             const shoalMatrix_t* to, shoalStream_t stream) {
  return guarded(__func__, [&] {
    const shoal::Type own = shoal::c::type_of(type);
    group_of(group).copy(shoal::c::view_of("from", own, required("from", from)),
                         shoal::c::view_of("to", own, required("to", to)), stream);
  });
}

shoalStatus_t shoalGroupGemm(shoalGroup_t group, const shoalLargeGemm_t* description, shoalTraffic_t* traffic,
                             shoalStream_t stream) {
  return guarded(__func__, [&] {
    const shoal::Traffic done = group_of(group).gemm(shoal::c::product_of(description), stream);
    if (traffic != nullptr) *traffic = {static_cast<shoalDistribution_t>(done.distribution), done.bytes};
  });
}
