#pragma once

struct CUstream_st;

namespace shoal {

namespace detail {
// Deliberately private to each source file, as CUDA's own choice of default stream is.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr bool per_thread_default_stream = true;
#else
constexpr bool per_thread_default_stream = false;
#endif
}  // namespace detail

/// A cudaStream_t or CUstream. Stream 0 means what it means in the calling source file: the legacy default
/// stream, or the thread's own under `--default-stream per-thread`. The host back end ignores streams.
class Stream {
 public:
  Stream(CUstream_st* handle = nullptr, bool per_thread = detail::per_thread_default_stream)
      : handle_(handle), per_thread_(per_thread) {}

  /// The handle to give the driver.
  [[nodiscard]] CUstream_st* native() const;

 private:
  CUstream_st* handle_;
  bool per_thread_;
};

}  // namespace shoal
