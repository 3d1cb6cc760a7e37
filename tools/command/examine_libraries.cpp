#include "findings.hpp"
#include "large_grid.hpp"
#include "launcher.hpp"

namespace shoal::command {

void examine_libraries(Findings& findings) {
  Report& report = findings.report;
  for (const large::Library library : large_libraries) {
    Json& entry = report.json["large"][library_word(library)];
    try {
      const std::string path = large::locate(library);
      entry = {{"path", path}, {"error", nullptr}};
      report.row(large::name(library), path);
    } catch (const Error& error) {
      entry = {{"path", nullptr}, {"error", error.what()}};
      report.row(large::name(library), std::string("none: ") + error.what());
    }
  }
  const std::filesystem::path module = mpi_module();
  const bool spreads = exists(module);
  report.json["mpi_module"] = spreads ? Json(module.string()) : Json();
  report.row("MPI module", spreads ? module.string() : "none, so mpirun cannot spread a matrix");
}

}  // namespace shoal::command
