// What the tests beside the CUDA runtime share.
#pragma once

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <future>
#include <memory>

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include "support.hpp"

#define CUDA(call) REQUIRE_MESSAGE(std::string(cudaGetErrorName(call)) == "cudaSuccess", #call)

namespace shoal::test {

inline const Gesv problem{.n = 3};

template <class T>
using Owned = std::unique_ptr<T, cudaError_t (*)(T*)>;

// By its exported name: the libcuda that the linker would find may be a stub.
template <class Function>
Function driver(const char* name) {
  void* entry = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  REQUIRE_MESSAGE(entry != nullptr, std::string(name));
  return reinterpret_cast<Function>(entry);
}

inline CUcontext current_context() {
  CUcontext context = nullptr;
  REQUIRE(driver<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent")(&context) == CUDA_SUCCESS);
  return context;
}

inline Owned<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  CUDA(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

inline bool is_allocated(const void* memory) {
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, memory) == cudaSuccess &&
         attributes.type == cudaMemoryTypeDevice;
}

// Not ordered with stream 0, so that work sent there by mistake is not covered up.
inline Owned<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

// Systems in memory from cudaMalloc.
class Batch {
 public:
  explicit Batch(int n = problem.n) : n_(n), systems_(n, 0) { load(0); }

  void load(int seed) {
    systems_ = Systems(n_, seed);
    CUDA(cudaMemcpy(a_.get(), systems_.a.data(), bytes() * n_, cudaMemcpyHostToDevice));
    CUDA(cudaMemcpy(b_.get(), systems_.b.data(), bytes(), cudaMemcpyHostToDevice));
    CUDA(cudaMemset(x_.get(), 0, bytes()));
    CUDA(cudaDeviceSynchronize());
  }

  [[nodiscard]] Arguments arguments() const {
    return {.batch = Systems::batch,
            .a = static_cast<const double*>(a_.get()),
            .b = static_cast<const double*>(b_.get()),
            .x = static_cast<double*>(x_.get())};
  }

  [[nodiscard]] bool solved(cudaStream_t stream = nullptr) const {
    std::vector<double> x(systems_.x.size());
    CUDA(cudaMemcpyAsync(x.data(), x_.get(), bytes(), cudaMemcpyDeviceToHost, stream));
    CUDA(cudaStreamSynchronize(stream));
    return systems_.solved_by(x);
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return systems_.x.size() * sizeof(double); }

  int n_;
  Systems systems_;
  Owned<void> a_ = allocate(bytes() * n_);
  Owned<void> b_ = allocate(bytes());
  Owned<void> x_ = allocate(bytes());
};

// The global mode is the strictest: an allocation or a wait on any thread spoils it.
inline Owned<CUgraph_st> capture(cudaStream_t stream, std::size_t launches,
                                 const std::function<void()>& work) {
  CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_NOTHROW(work());
  cudaGraph_t graph = nullptr;
  CUDA(cudaStreamEndCapture(stream, &graph));
  std::size_t nodes = 0;
  CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  CHECK(nodes == launches);
  return {graph, cudaGraphDestroy};
}

inline void check_replays(cudaGraph_t graph, Batch& batch, cudaStream_t stream) {
  CHECK_MESSAGE(!batch.solved(stream), "the kernel ran while it was being captured");
  cudaGraphExec_t handle = nullptr;
  CUDA(cudaGraphInstantiateWithFlags(&handle, graph, 0));
  const Owned<CUgraphExec_st> executable(handle, cudaGraphExecDestroy);
  for (const int seed : {1, 2}) {
    batch.load(seed);
    CUDA(cudaGraphLaunch(executable.get(), stream));
    CHECK(batch.solved(stream));
  }
}

inline void on_a_fresh_thread(const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    CHECK(current_context() == nullptr);
    work();
  }).get();
}

}  // namespace shoal::test
