#pragma once

struct CUstream_st;

namespace shoal {

class Stream;

namespace detail {
enum class DefaultStream { legacy, per_thread };

// Deliberately private to each source file, as CUDA's own choice of default stream is.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr DefaultStream default_stream = DefaultStream::per_thread;
#else
constexpr DefaultStream default_stream = DefaultStream::legacy;
#endif

CUstream_st* driver_handle(Stream stream);
}  // namespace detail

/// A cudaStream_t or CUstream. Stream 0 means what it means in the calling source file: the legacy default
/// stream, or the thread's own under `--default-stream per-thread`. The host back end ignores streams.
class Stream {
 public:
  Stream(CUstream_st* handle = nullptr, detail::DefaultStream zero = detail::default_stream)
      : handle_(handle), zero_(zero) {}

 private:
  friend CUstream_st* detail::driver_handle(Stream stream);

  CUstream_st* handle_;
  detail::DefaultStream zero_;
};

}  // namespace shoal
