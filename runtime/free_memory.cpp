#include "free_memory.hpp"

#include <unistd.h>

#include "cuda/on_device.hpp"

namespace shoal::detail {

std::size_t free_bytes(Device device) {
  // All of the host's, since the system gives up its file cache on demand.
  if (device.is_host()) return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const Driver& driver = Driver::get();
  const OnDevice context(driver, device.ordinal().value());
  std::size_t free = 0;
  std::size_t total = 0;
  driver.check(driver.memory_info(&free, &total), "asking about a GPU's memory");
  return free;
}

}  // namespace shoal::detail
