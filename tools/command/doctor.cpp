#include <shoal/shoal.hpp>

#include "commands.hpp"
#include "findings.hpp"

namespace shoal::command {

Report doctor() {
  Findings findings;
  Report& report = findings.report;
  report.json["version"] = version();
  report.row("shoal", version());
  examine_settings(findings);
  examine_tuning(findings);
  examine_devices(findings);
  examine_libraries(findings);

  report.json["problems"] = Json::array();
  report.text += '\n';
  for (const auto& [message, blocking] : findings.faults) {
    report.json["problems"].push_back({{"blocking", blocking}, {"message", message}});
    report.row(blocking ? "problem" : "warning", message);
    if (blocking && report.status == Status::ok) report.fail("solving on a GPU is blocked: " + message);
  }
  if (report.status == Status::ok) report.text += "Nothing blocks solving on a GPU.\n";
  return report;
}

}  // namespace shoal::command
