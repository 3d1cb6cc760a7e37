/* Times nine separate batches of 16,000 vectors by one f32 matrix of order 128, given to Shoal from C,
   against one cublasSgemm over the same vectors. */
#include <stdio.h>
#include <stdlib.h>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <shoal/shoal.h>

enum { ORDER = 128, BATCHES = 9, VECTORS = 16000, REPEATS = 101 };

static void check(int status, const char* subject) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with %d. %s\n", subject, status, shoalGetLastErrorMessage());
  exit(EXIT_FAILURE);
}

static float* random_on_gpu(size_t count) {
  float* values = malloc(count * sizeof *values);
  void* copy = NULL;
  check(values == NULL, "malloc");
  for (size_t i = 0; i < count; ++i) values[i] = (float)rand() / (float)RAND_MAX;
  check(cudaMalloc(&copy, count * sizeof *values), "cudaMalloc");
  check(cudaMemcpy(copy, values, count * sizeof *values, cudaMemcpyHostToDevice), "cudaMemcpy");
  free(values);
  return copy;
}

static int ascending(const void* left, const void* right) {
  return (*(const float*)left > *(const float*)right) - (*(const float*)left < *(const float*)right);
}

int main(void) {
  const size_t entries = (size_t)ORDER * VECTORS;
  const float* a = random_on_gpu((size_t)ORDER * ORDER);
  const float* x = random_on_gpu(BATCHES * entries);
  float* y = random_on_gpu(BATCHES * entries);
  shoalArguments_t batches[BATCHES];
  for (int i = 0; i < BATCHES; ++i) {
    batches[i] = (shoalArguments_t){.size = sizeof batches[i],
                                    .batch = VECTORS,
                                    .a.data = a,
                                    .x.data = x + i * entries,
                                    .y.data = y + i * entries};
  }

  shoalHandle_t shoal;
  shoalPlan_t plan;
  cublasHandle_t cublas;
  cudaEvent_t start;
  cudaEvent_t end;
  check(shoalCreate(&shoal), "shoalCreate");
  check(shoalPlanCreate(shoal, "gemv f32 n=128 a=shared", &plan), "shoalPlanCreate");
  check(cublasCreate(&cublas), "cublasCreate");
  check(cudaEventCreate(&start) || cudaEventCreate(&end), "cudaEventCreate");

  /* The two take turns, and each time includes its call's work on the host. */
  const float one = 1;
  const float zero = 0;
  float times[2][REPEATS];
  for (int turn = 0; turn < 2 * REPEATS; ++turn) {
    check(cudaEventRecord(start, NULL), "cudaEventRecord");
    if (turn % 2 == 0) {
      check(shoalPlanRunAll(plan, BATCHES, batches, NULL), "shoalPlanRunAll");
    } else {
      check(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, ORDER, BATCHES * VECTORS, ORDER, &one, a, ORDER, x,
                        ORDER, &zero, y, ORDER),
            "cublasSgemm");
    }
    check(cudaEventRecord(end, NULL) || cudaEventSynchronize(end) ||
              cudaEventElapsedTime(&times[turn % 2][turn / 2], start, end),
          "timing");
  }
  for (int i = 0; i < 2; ++i) {
    qsort(times[i], REPEATS, sizeof(float), ascending);
    printf("%s: %.1f us\n", i == 0 ? "shoalPlanRunAll" : "cublasSgemm", 1000 * times[i][REPEATS / 2]);
  }
}
