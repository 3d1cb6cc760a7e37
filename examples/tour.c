/* A masked solve, an SVD and a tridiagonal solve, in buffers on a GPU. With the argument `host`, on the host
   back end. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <shoal/shoal.h>

static shoalHandle_t handle;
static shoalBuffer_t buffers[8];
static int buffer_count;

static void check(shoalStatus_t status) {
  if (status == SHOAL_STATUS_SUCCESS) return;
  fprintf(stderr, "%s\n", shoalGetLastErrorMessage());
  exit(EXIT_FAILURE);
}

/* Returns the address of a copy in the device's memory. */
static void* on_device(const void* values, size_t bytes) {
  shoalBuffer_t* buffer = &buffers[buffer_count++];
  check(shoalBufferCreate(handle, bytes, buffer));
  check(shoalBufferUpload(*buffer, values, bytes, NULL));
  return shoalBufferData(*buffer);
}

/* Runs a problem, prints the four numbers in the buffer that was made last, and frees the buffers. */
static void show(const char* problem, const shoalArguments_t* arguments) {
  shoalPlan_t plan;
  double found[4];
  check(shoalPlanCreate(handle, problem, &plan));
  check(shoalPlanRun(plan, arguments, NULL));
  check(shoalBufferDownload(buffers[buffer_count - 1], found, sizeof found, NULL));
  printf("%s: %.1f %.1f %.1f %.1f\n", problem, found[0], found[1], found[2], found[3]);
  check(shoalPlanDestroy(plan));
  while (buffer_count > 0) check(shoalBufferDestroy(buffers[--buffer_count]));
}

int main(int argc, char** argv) {
  const int on_host = argc > 1 && strcmp(argv[1], "host") == 0;
  check(shoalCreateOnDevice(&handle, on_host ? SHOAL_DEVICE_HOST : SHOAL_DEVICE_CURRENT));
  const double zeros[4] = {0};

  /* The mask skips the first system, whose x stays as it was. */
  const double a[] = {2, 1, 1, 2, /**/ 0, 1, 4, 0};
  const double b[] = {4, 5, /**/ 16, 3};
  const int32_t mask[] = {0, 1};
  shoalArguments_t solve = {.size = sizeof solve, .batch = 2};
  solve.a.data = on_device(a, sizeof a);
  solve.b.data = on_device(b, sizeof b);
  solve.mask.data = on_device(mask, sizeof mask);
  solve.x.data = on_device(zeros, sizeof zeros);
  show("gesv f64 n=2 masked", &solve); /* 0 0 3 4 */

  shoalArguments_t svd = {.size = sizeof svd, .batch = 2};
  svd.a.data = on_device(a, sizeof a);
  svd.u.data = on_device(a, sizeof a);
  svd.v.data = on_device(a, sizeof a);
  svd.s.data = on_device(zeros, sizeof zeros);
  show("gesvd f64 n=2 vectors=thin", &svd); /* 3 1 4 1 */

  const double beside[] = {-1, -1, -1};
  const double diagonal[] = {2, 2, 2, 2};
  const double load[] = {0, 0, 0, 5};
  shoalArguments_t line = {.size = sizeof line, .batch = 1};
  line.dl.data = line.du.data = on_device(beside, sizeof beside);
  line.d.data = on_device(diagonal, sizeof diagonal);
  line.b.data = on_device(load, sizeof load);
  line.x.data = on_device(zeros, sizeof zeros);
  show("gtsv f64 n=4", &line); /* 1 2 3 4 */

  check(shoalDestroy(handle));
}
