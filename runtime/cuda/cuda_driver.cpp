#include "cuda/cuda_driver.hpp"

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "shared_library.hpp"

namespace shoal::detail {
namespace {

SharedLibrary::Complaint no_driver() {
  return {"no usable NVIDIA driver", "Install the driver, release 525 or later, or choose the host back end"};
}

[[noreturn]] void forked() {
  throw Error(Error::Kind::unavailable,
              "CUDA cannot start in this process (CUDA_ERROR_NOT_INITIALIZED), as in a child that was forked "
              "after its parent used CUDA. Start the child with spawn (in Python, multiprocessing's 'spawn' "
              "method), or fork before the first use of a GPU");
}

PFN_cuGetProcAddress_v12000 open_driver() {
  void* entry = SharedLibrary({"libcuda.so.1"}, no_driver()).find<void>("cuGetProcAddress_v2");
  if (entry == nullptr) no_driver().raise("the installed one is older than CUDA 12");
  return reinterpret_cast<PFN_cuGetProcAddress_v12000>(entry);
}

}  // namespace

void* Driver::find(const char* name, int version) const {
  void* entry = nullptr;
  const CUresult result = get_address_(name, &entry, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  if (result == CUDA_ERROR_STUB_LIBRARY) no_driver().raise("libcuda.so.1 is the toolkit's stub");
  if (result == CUDA_ERROR_NOT_INITIALIZED) forked();
  if (result != CUDA_SUCCESS || entry == nullptr)
    no_driver().raise(fmt::format("the installed one lacks {}", name));
  return entry;
}

Driver::Driver() : get_address_(open_driver()) {
  const CUresult result = init(0);
  if (result == CUDA_ERROR_NOT_INITIALIZED) forked();
  if (result == CUDA_ERROR_NO_DEVICE) {
    throw Error(Error::Kind::unavailable,
                "the NVIDIA driver finds no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES, or choose the "
                "host back end");
  }
  if (result != CUDA_SUCCESS) {
    const char* text = nullptr;
    error_string(result, &text);
    no_driver().raise(fmt::format("it failed to start: {}", text != nullptr ? text : "unknown error"));
  }
}

const Driver& Driver::get() {
  static const Driver driver;
  return driver;
}

void Driver::fail(CUresult result, std::string_view doing) const {
  if (result == CUDA_ERROR_NOT_INITIALIZED) forked();
  const char* name = nullptr;
  const char* text = nullptr;
  error_name(result, &name);
  error_string(result, &text);
  throw Error(
      result == CUDA_ERROR_OUT_OF_MEMORY ? Error::Kind::out_of_memory : Error::Kind::device,
      fmt::format("the CUDA driver failed while {}: {} ({})", doing, text != nullptr ? text : "unknown error",
                  name != nullptr ? name : std::to_string(result)));
}

}  // namespace shoal::detail
