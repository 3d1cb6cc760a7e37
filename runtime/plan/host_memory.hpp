#pragma once

#include <new>
#include <string>
#include <system_error>

#include <shoal/error.hpp>

namespace shoal::detail {

/// Does the work of a public call, which reports a lack of memory as an Error like any other failure. `doing`
/// completes "the host ran out of memory while ...".
template <class Work>
auto in_host_memory(const char* doing, const Work& work) try {
  return work();
} catch (const std::bad_alloc&) {
  throw Error(Error::Kind::out_of_memory, std::string("the host ran out of memory while ") + doing);
} catch (const std::system_error& error) {
  // That is how a thread fails that gets no stack.
  if (error.code() != std::errc::resource_unavailable_try_again) throw;
  throw Error(Error::Kind::out_of_memory,
              std::string("the host ran out of memory or threads while ") + doing);
}

}  // namespace shoal::detail
