#include "errors.hpp"

#include <doctest/doctest.h>

namespace shoal::test {

void check_error(Error::Kind kind, const std::vector<std::string>& parts,
                 const std::function<void()>& action) {
  try {
    action();
    FAIL_CHECK("there was no error, where one should say: " << parts.at(0));
  } catch (const Error& error) {
    const std::string message = error.what();
    CAPTURE(message);
    CHECK(error.kind() == kind);
    for (const std::string& part : parts) CHECK_MESSAGE(message.find(part) != std::string::npos, part);
  }
}

}  // namespace shoal::test
