// What a command has to say, in both of its forms, and how a failure becomes an exit status.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace shoal::command {

using Json = nlohmann::ordered_json;

enum class Status { ok = 0, bad_data = 1, bad_input = 2, machine_fault = 3 };

struct Report {
  Status status = Status::ok;
  std::string text = {};
  Json json = Json::object();

  /// Adds a line of a two-column table to the text.
  void row(std::string_view label, std::string_view value);
  /// Blames the machine, on standard error too, and keeps what else there is to report.
  void fail(std::string_view message, Status fault = Status::machine_fault);
};

/// From now on `note` and `print` write nothing, as another rank speaks for this one.
void fall_silent();

/// Says something on standard error.
void note(std::string_view message);

/// The exception's own message, unless that is only the name of its type.
const char* message_of(const std::exception& error);

/// Says what went wrong on standard error, and reports it for --json.
Report report_failure(const std::exception& error);

/// Prints one form on standard output and returns the exit status.
int print(const Report& report, bool as_json);

}  // namespace shoal::command
