#include "status.hpp"

#include <new>

#include <shoal/error.hpp>

namespace shoal::c {
namespace {

thread_local std::string last_message;

shoalStatus_t status_of(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::invalid_argument: return SHOAL_STATUS_INVALID_VALUE;
    case Error::Kind::unavailable: return SHOAL_STATUS_NOT_INITIALIZED;
    case Error::Kind::cache_miss: return SHOAL_STATUS_CACHE_MISS;
    case Error::Kind::out_of_memory: return SHOAL_STATUS_ALLOC_FAILED;
    case Error::Kind::device: return SHOAL_STATUS_EXECUTION_FAILED;
    case Error::Kind::compilation: break;
  }
  return SHOAL_STATUS_INTERNAL_ERROR;
}

Failure current_failure() try { throw; } catch (const Failure& failure) {
  return failure;
} catch (const Error& error) {
  return {status_of(error.kind()), error.what()};
} catch (const std::bad_alloc&) {
  return {SHOAL_STATUS_ALLOC_FAILED, "out of host memory"};
} catch (const std::exception& error) {
  return {SHOAL_STATUS_INTERNAL_ERROR, error.what()};
}

struct StatusText {
  const char* name;
  const char* meaning;
};

StatusText text_of(shoalStatus_t status) {
#define SHOAL_STATUS_CASE(name, meaning) \
  case name: return { #name, meaning     \
    }
  switch (status) {
    SHOAL_STATUS_CASE(SHOAL_STATUS_SUCCESS, "success");
    SHOAL_STATUS_CASE(SHOAL_STATUS_NOT_INITIALIZED, "a handle, plan, driver, GPU or compiler is missing");
    SHOAL_STATUS_CASE(SHOAL_STATUS_ALLOC_FAILED, "out of memory");
    SHOAL_STATUS_CASE(SHOAL_STATUS_INVALID_VALUE, "an argument is not valid");
    SHOAL_STATUS_CASE(SHOAL_STATUS_EXECUTION_FAILED, "the driver reported a failure");
    SHOAL_STATUS_CASE(SHOAL_STATUS_INTERNAL_ERROR, "the compiler or the system failed");
    SHOAL_STATUS_CASE(SHOAL_STATUS_NOT_SUPPORTED, "a size or an option is not supported");
    SHOAL_STATUS_CASE(SHOAL_STATUS_CACHE_MISS, "cache-only mode found no kernel");
    default: return {"unknown", "not a status that Shoal returns"};
  }
#undef SHOAL_STATUS_CASE
}

}  // namespace

void refuse(const std::string& message, shoalStatus_t status) { throw Failure{status, message}; }

shoalStatus_t report_exception(const char* function) noexcept try {
  const Failure failure = current_failure();
  last_message = function + (": " + failure.message);
  return failure.status;
} catch (const std::bad_alloc&) {
  last_message = "out of memory";  // short enough to need none
  return SHOAL_STATUS_ALLOC_FAILED;
}

}  // namespace shoal::c

const char* shoalGetStatusName(shoalStatus_t status) { return shoal::c::text_of(status).name; }
const char* shoalGetStatusString(shoalStatus_t status) { return shoal::c::text_of(status).meaning; }
const char* shoalGetLastErrorMessage() { return shoal::c::last_message.c_str(); }
