#include "shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

#include <fmt/format.h>

#include <shoal/error.hpp>

namespace shoal::detail {

std::vector<std::string> library_names(const char* variable, std::vector<std::string> usual) {
  const char* chosen = std::getenv(variable);
  if (chosen != nullptr && *chosen != '\0') return {chosen};
  return usual;
}

void SharedLibrary::Complaint::raise(std::string_view cause) const {
  throw Error(Error::Kind::unavailable, fmt::format("{} ({}). {}", failure, cause, cure));
}

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, Complaint complaint, Loading loading)
    : complaint_(std::move(complaint)), handle_(open_first(names, loading)) {
  if (!handle_) complaint_.raise(dlerror());
}

void SharedLibrary::preload(const std::vector<std::string>& names) { open_first(names, Loading::for_good); }

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  dlinfo(handle_.get(), RTLD_DI_LINKMAP, &map);
  return map->l_name;
}

SharedLibrary::Handle SharedLibrary::open_first(const std::vector<std::string>& names, Loading loading) {
  const int flags = RTLD_LOCAL | (loading == Loading::lazily ? RTLD_LAZY : RTLD_NOW) |
                    (loading == Loading::for_a_while ? 0 : RTLD_NODELETE);
  for (const std::string& name : names) {
    if (void* handle = dlopen(name.c_str(), flags)) return {handle, dlclose};
  }
  return {nullptr, dlclose};
}

void* SharedLibrary::address_of(const std::string& symbol) const {
  return dlsym(handle_.get(), symbol.c_str());
}

}  // namespace shoal::detail
