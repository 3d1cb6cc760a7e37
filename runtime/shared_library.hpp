// A library that is opened at run time.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::detail {

/// The value of the environment variable alone if it is set, and otherwise the usual names.
std::vector<std::string> library_names(const char* variable, std::vector<std::string> usual);

class SharedLibrary {
 public:
  enum class Loading {
    for_good,     // what was found in it stays valid after this object has gone
    lazily,       // for good too, and it may name functions that nothing provides, if it never calls them
    for_a_while,  // it is unloaded with this object
  };

  /// An error reads "FAILURE (the cause). CURE", and is of Error::Kind::unavailable.
  struct Complaint {
    std::string failure;
    std::string cure;

    [[noreturn]] void raise(std::string_view cause) const;
  };

  /// Opens the first of the names that the loader accepts, and complains if there is none.
  SharedLibrary(const std::vector<std::string>& names, Complaint complaint,
                Loading loading = Loading::for_good);

  /// Loads the first of the names that the loader accepts, if any, for another library to find.
  static void preload(const std::vector<std::string>& names);

  /// Null if the library has no such function or variable.
  template <class T>
  [[nodiscard]] T* find(const std::string& symbol) const {
    return reinterpret_cast<T*>(address_of(symbol));
  }

  /// Complains if the library has no such function or variable.
  template <class T>
  [[nodiscard]] T* get(const std::string& symbol) const {
    T* found = find<T>(symbol);
    if (found == nullptr) complaint_.raise(path() + " has no " + symbol);
    return found;
  }

  /// The file that the loader chose.
  [[nodiscard]] std::string path() const;

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  static Handle open_first(const std::vector<std::string>& names, Loading loading);
  [[nodiscard]] void* address_of(const std::string& symbol) const;

  Complaint complaint_;
  Handle handle_;
};

}  // namespace shoal::detail
