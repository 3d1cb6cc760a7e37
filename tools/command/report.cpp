#include "report.hpp"

#include <iostream>
#include <new>

#include <fmt/format.h>
#include <shoal/error.hpp>

namespace shoal::command {
namespace {

bool silent = false;

}  // namespace

void Report::row(std::string_view label, std::string_view value) {
  text += fmt::format("{:<16}{}\n", label, value);
}

void Report::fail(std::string_view message, Status fault) {
  note(message);
  status = fault;
  json.update({{"error", message}, {"status", static_cast<int>(status)}});
}

void fall_silent() { silent = true; }

void note(std::string_view message) {
  if (!silent) std::cerr << "shoal: " << message << '\n';
}

const char* message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "out of host memory; free some, or raise this process's limit (see ulimit -a)";
}

Report report_failure(const std::exception& error) {
  note(message_of(error));
  const auto* ours = dynamic_cast<const Error*>(&error);
  const bool users_fault = ours != nullptr && ours->kind() == Error::Kind::invalid_argument;
  const Status status = users_fault ? Status::bad_input : Status::machine_fault;
  return {.status = status, .json = {{"error", message_of(error)}, {"status", static_cast<int>(status)}}};
}

int print(const Report& report, bool as_json) {
  if (silent) return static_cast<int>(report.status);
  // A file's name need not be UTF-8.
  std::cout << (as_json ? report.json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'
                        : report.text);
  if (std::cout.flush()) return static_cast<int>(report.status);
  note("cannot write to standard output");
  return static_cast<int>(Status::machine_fault);
}

}  // namespace shoal::command
