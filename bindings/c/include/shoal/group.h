/* Several devices behind one call: C++'s shoal::Group. Operands may be in host memory, pinned or not, or on
   any GPU. Each call follows the stream's earlier work, and has finished when it returns. */
#ifndef SHOAL_GROUP_H
#define SHOAL_GROUP_H

#include <shoal/shoal.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Calls from several threads take turns. */
typedef struct shoalGroup* shoalGroup_t;

/** The members are `count` GPUs, or all SHOAL_DEVICE_HOST; with a count of 0, every GPU. A call may take
    `memory_cap` bytes on each; with 0, half of what is free now. The options, which may be null, are for the
    kernels of members that a plan was not made for. */
shoalStatus_t shoalGroupCreate(shoalGroup_t* group, int count, const int* devices, int64_t memory_cap,
                               const shoalOptions_t* options);
shoalStatus_t shoalGroupDestroy(shoalGroup_t group);

/** Members are counted from 0. */
shoalStatus_t shoalGroupGetCount(shoalGroup_t group, int* count);
shoalStatus_t shoalGroupGetDevice(shoalGroup_t group, int member, int* device);

/** How one member reaches another's memory: as its own, directly, or through host memory. */
typedef int shoalRoute_t;
enum { SHOAL_ROUTE_SAME_DEVICE = 0, SHOAL_ROUTE_PEER = 1, SHOAL_ROUTE_HOST = 2 };

shoalStatus_t shoalGroupGetRoute(shoalGroup_t group, int from, int to, shoalRoute_t* route);

/** Splits the batch evenly. The results are those of shoalPlanRun. */
shoalStatus_t shoalGroupRun(shoalGroup_t group, shoalPlan_t plan, const shoalArguments_t* arguments,
                            shoalStream_t stream);

/** A matrix that stays on a group's members between calls. Free to outlive the group. */
typedef struct shoalDistributed* shoalDistributed_t;

typedef int shoalSplit_t;
enum { SHOAL_SPLIT_ROWS = 0, SHOAL_SPLIT_COLUMNS = 1, SHOAL_SPLIT_REPLICATED = 2 };

/** The block that one member holds, packed and column-major. Its data are null if it is empty. */
typedef struct {
  void* data;
  int64_t first_row, rows, first_column, columns;
} shoalPart_t;

/** The entries are not initialised. */
shoalStatus_t shoalDistributedCreate(shoalGroup_t group, shoalType_t type, int64_t rows, int64_t columns,
                                     shoalSplit_t split, shoalDistributed_t* matrix);
shoalStatus_t shoalDistributedGetPart(shoalDistributed_t matrix, int member, shoalPart_t* part);
shoalStatus_t shoalDistributedDestroy(shoalDistributed_t matrix);

/** Names a large matrix for one call: column-major data with their sizes, or else a distributed matrix alone.
 */
typedef struct {
  const void* data;
  int64_t rows, columns;
  int64_t ld; /**< 0 is packed. */
  shoalDistributed_t distributed;
} shoalMatrix_t;

/** Copies between matrices of one shape and type: to fill, read or rearrange a distributed one. */
shoalStatus_t shoalGroupCopy(shoalGroup_t group, shoalType_t type, const shoalMatrix_t* from,
                             const shoalMatrix_t* to, shoalStream_t stream);

/** What a product's members divide: the columns of C, its rows, or the terms of its sums. */
typedef int shoalDistribution_t;
enum {
  SHOAL_DISTRIBUTION_AUTOMATIC = 0,
  SHOAL_DISTRIBUTION_COLUMNS = 1,
  SHOAL_DISTRIBUTION_ROWS = 2,
  SHOAL_DISTRIBUTION_INNER = 3
};

/** C = alpha op_a(A) op_b(B) + beta C. With beta = 0, C is not read; with alpha = 0, neither are A and B. */
typedef struct {
  size_t size;
  shoalType_t type;
  shoalOperation_t op_a, op_b;
  shoalDistribution_t distribution;
  shoalMatrix_t a, b, c;
  /** One element each, in host memory. Null stands for 1, and for 0. */
  const void* alpha;
  const void* beta;
} shoalLargeGemm_t;

/** What a product did. */
typedef struct {
  shoalDistribution_t distribution;
  int64_t bytes; /**< Copied to, from and between the members. */
} shoalTraffic_t;

/** traffic may be null. */
shoalStatus_t shoalGroupGemm(shoalGroup_t group, const shoalLargeGemm_t* description, shoalTraffic_t* traffic,
                             shoalStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
