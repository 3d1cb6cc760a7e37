/* Usage: PROGRAM INPUT OUTPUT
   Makes the calls in a file on the GPU, and writes each back with its block. Renamed as call.c is. */
#include <stdio.h>
#include <stdlib.h>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "call.h"

static void check(int failed, const char* why, int line) {
  if (!failed) return;
  fprintf(stderr, "program.c:%d: %s\n", line, why);
  exit(EXIT_FAILURE);
}

static void check_cuda(cudaError_t error, int line) {
  check(error != cudaSuccess, cudaGetErrorString(error), line);
}

static void check_cublas(cublasStatus_t status, int line) {
  check(status != CUBLAS_STATUS_SUCCESS, cublasGetStatusString(status), line);
}

static void perform_on_gpu(cublasHandle_t handle, struct Call* call, char* block) {
  const size_t pointer_bytes = 2 * call->systems * sizeof(void*);
  void** pointers = malloc(pointer_bytes);
  void* device_block = NULL;
  void* device_pointers = NULL;
  cudaStream_t stream = NULL;
  check_cublas(cublasGetStream(handle, &stream), __LINE__);
  check_cuda(cudaMalloc(&device_block, call->bytes), __LINE__);
  check_cuda(cudaMalloc(&device_pointers, pointer_bytes), __LINE__);
  point_into(call, device_block, pointers);
  check_cuda(cudaMemcpyAsync(device_block, block, call->bytes, cudaMemcpyHostToDevice, stream), __LINE__);
  check_cuda(cudaMemcpyAsync(device_pointers, pointers, pointer_bytes, cudaMemcpyHostToDevice, stream),
             __LINE__);
  perform(handle, call, device_block, device_pointers);
  check_cuda(cudaMemcpyAsync(block, device_block, call->bytes, cudaMemcpyDeviceToHost, stream), __LINE__);
  check_cuda(cudaStreamSynchronize(stream), __LINE__);
  check_cuda(cudaFree(device_block), __LINE__);
  check_cuda(cudaFree(device_pointers), __LINE__);
  free(pointers);
}

int main(int argc, char** argv) {
  check(argc != 3, "give an input and an output", __LINE__);
  FILE* input = fopen(argv[1], "rb");
  FILE* output = fopen(argv[2], "wb");
  check(input == NULL || output == NULL, "cannot open the files", __LINE__);

  cublasHandle_t handle = NULL;
  cudaStream_t stream = NULL;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), __LINE__);
  check_cublas(cublasCreate_v2(&handle), __LINE__);
  check_cublas(cublasSetStream_v2(handle, stream), __LINE__);

  for (struct Call call; fread(&call, sizeof call, 1, input) == 1;) {
    char* block = malloc(call.bytes);
    check(fread(block, call.bytes, 1, input) != 1, "the input ends early", __LINE__);
    perform_on_gpu(handle, &call, block);
    fwrite(&call, sizeof call, 1, output);
    fwrite(block, call.bytes, 1, output);
    free(block);
  }
  check_cublas(cublasDestroy_v2(handle), __LINE__);
  check_cuda(cudaStreamDestroy(stream), __LINE__);
  fclose(input);
  check(fclose(output) != 0, "cannot write the output", __LINE__);
  return EXIT_SUCCESS;
}
