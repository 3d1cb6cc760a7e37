// Everything of the executable but solving: help, refusals, the choice of device, emit and explain.
#include <doctest/doctest.h>

#include "device.hpp"
#include "workspace.hpp"

namespace shoal::test {
namespace {

using nlohmann::json;

TEST_CASE("usage: help and version succeed") {
  const Workspace work;
  for (const auto& [line, text] : {std::pair<std::string, std::string>{"--help", "explain"},
                                   {"solve --help", "--blocks"},
                                   {"--version", "shoal " + std::string(version())}}) {
    const Outcome outcome = work.shell("shoal " + line);
    CHECK(outcome.status == 0);
    CHECK_SAYS(outcome.out, text);
  }
}

TEST_CASE("usage: a bad command line exits 2") {
  const Workspace work;
  CHECK(work.shell("shoal").status == 2);
  check_fails(work.shell("shoal factor --json"), 2, "factor");
  check_fails(work.solve(""), 2, "see 'shoal solve --help'");
  check_fails(work.solve("a.npy --fast"), 2, "--fast");
  check_fails(work.solve("a.npy b.npy"), 2, "-o is missing");
  for (const std::string order : {"three", "0", "513", "0x8", "2.5"}) {
    check_fails(work.solve("a.npy --blocks " + order), 2, "it must be a whole number from 1 to 512");
  }
  check_fails(work.solve("a.npy --algorithm qr"), 2, "qr");
  for (const std::string name : {"gpu", "cuda:", "cuda:-1", "cuda:1x"}) {
    check_fails(work.shell("shoal solve a.npy --json --device " + name), 2, "--device is '" + name + "'");
  }
}

TEST_CASE("usage: bad input exits 2 before a device is opened, and changes no file") {
  const Workspace work;
  const std::string good = npy({{3, 3}, matrix_t});
  work.write("a.npy", good);
  work.write("four.npy", npy({{4, 4}, Values(16)}));
  work.write("cut.npy", good.substr(0, good.size() - 1));
  work.write("claims.npy",
             raw_npy("{'descr': '<f8', 'fortran_order': False, 'shape': (99999999999, 3, 3)}", ""));
  work.write("cut.mtx", "%%MatrixMarket matrix array real general\n3 1\n1\n2\n");
  work.write("large.mtx", "%%MatrixMarket matrix array real general\n1000000 1000000\n");
  work.write("empty.npy", "");
  work.write("a.npz", "PK\x03\x04");
  work.write("x.npy", "earlier");
  work.write("endless", "");
  resize_file(work.path("endless"), 1 << 28);
  std::filesystem::create_symlink("nothing.npy", work.path("dangling.npy"));
  std::filesystem::create_symlink("a.npy", work.path("link.npy"));
  const std::set<std::string> before = work.names();
  // Opening this device would exit 3.
  const std::string solve = no_gpu + "shoal solve --json --device cuda ";

  for (const auto& [arguments, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"missing.npy -o x.npy", "missing.npy: No such file"},
           {". -o x.npy", "not a regular file"},
           {"empty.npy -o x.npy", "empty.npy: the file is empty"},
           {"a.npy --info ./a.npy", "--info names the input a.npy"},
           {"a.npy -o a.npy", "-o names A (a.npy), which would be lost"},
           {"a.npy a.npy -o ./a.npy", "-o names A"},
           {"a.npy -o link.npy", "-o names A"},
           {"link.npy -o a.npy", "-o names A"},
           {"a.npy -o -", "a name other than -"},
           {"a.npy --info -", "a name other than -"},
           {"a.npy -o --info", "a name is missing before '--info'"},
           {"a.npy -o dangling.npy", "a link to nothing.npy"},
           {"endless -o x.npy", "endless:1: the line is longer"},
           {"a.npz -o x.npy", "unzip"},
           {"cut.npy -o x.npy", "cut.npy: truncated"},
           {"claims.npy -o x.npy", "claims.npy: truncated"},
           {"a.npy cut.mtx -o x.npy", "cut.mtx:4: truncated"},
           {"a.npy four.npy -o x.npy", "four.npy: B has shape (4, 4)"},
           {"large.mtx -o x.npy", "truncated"},
           {"large.mtx --blocks 4 -o x.npy", "truncated"},
           {"four.npy --algorithm cramer -o x.npy", "cramer"},
           {"a.npy -o x.npy --info ./x.npy", "both name"},
           {"a.npy -o x.npy --info nowhere/info.npy", "cannot create"},
           {"a.npy -o .", "not a regular file"},
           {"a.npy -o x.mtx", "written as .npy"}}) {
    check_fails(work.shell(solve + arguments), 2, message);
    CHECK(read_file(work.path("x.npy")) == "earlier");
    CHECK(read_file(work.path("a.npy")) == good);
    CHECK(work.names() == before);
  }
}

TEST_CASE("usage: no command makes a file or folder named -") {
  const Workspace work;
  for (const std::string line : {"tune --device host --file -", "warm --arch host --dir -"})
    check_fails(work.shell("shoal " + line + " gesv f64 n=1 --json"), 2, "a name other than -");
  CHECK(work.names().empty());
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool memory_can_be_limited = false;  // a sanitizer maps terabytes as it starts
#else
constexpr bool memory_can_be_limited = true;
#endif

TEST_CASE("usage: running out of memory is said in words, and exits 3" *
          doctest::skip(!memory_can_be_limited)) {
  const Workspace work;
  std::string text = "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 300000\n";
  for (int entry = 0; entry < 300'000; ++entry) text += "2 1\n";
  work.write("a.mtx", text);
  check_fails(work.solve("a.mtx -o x.npy", "ulimit -d 8000;"), 3, "a.mtx: out of memory after");
  // A version 2 header is held whole.
  work.write("a.npy", raw_npy(std::string(1 << 24, ' '), "", 2));
  check_fails(work.solve("a.npy -o x.npy", "ulimit -d 8000;"), 3, "out of host memory");
  CHECK(work.names() == std::set<std::string>{"a.mtx", "a.npy"});
}

TEST_CASE(
    "usage: a Matrix Market file that may have been cut inside its last number is solved, with a note") {
  const Workspace work;
  for (const std::string end : {"", "\n", "\r", "\r\n", " ", " % comment"}) {
    work.write("a.mtx", "%%MatrixMarket matrix array real general\r1 1\r2.5e-1" + end);
    const Outcome outcome = work.solve("a.mtx --info /dev/null");
    CHECK(expect(0, outcome).at("worst_error") == 0);
    CHECK((outcome.err.find("a.mtx:3: the last line has no line end") != std::string::npos) == end.empty());
  }
}

TEST_CASE("usage: a name that is not UTF-8 still gives JSON") {
  const Workspace work;
  check_fails(work.solve("caf\xe9.npy"), 2, "No such file");
}

TEST_CASE("usage: without a GPU, auto uses the host and says so, and cuda exits 3") {
  const Workspace work;
  work.write("a.npy", npy({{3, 3}, matrix_t}));
  const Outcome automatic = work.shell(no_gpu + "shoal solve a.npy --json");
  CHECK(automatic.status == 0);
  CHECK(automatic.json().at("device") == "host");
  CHECK_SAYS(automatic.err, "using the host");

  const Outcome forced = work.shell(no_gpu + "shoal solve a.npy -o x.npy --json --device cuda");
  CHECK(forced.status == 3);
  CHECK(forced.json().at("status") == 3);
  CHECK(work.names() == std::set<std::string>{"a.npy"});
}

TEST_CASE("usage: with a GPU, auto and a missing --arch take it" * doctest::skip(!on_gpu())) {
  const Workspace work;
  work.write("a.npy", npy({{3, 3}, matrix_t}));
  CHECK(work.shell("shoal solve a.npy --json").json().at("device") == "cuda:0");
  CHECK_SAYS(work.shell("shoal emit gesv f64 n=3 --json").json().at("arch").get<std::string>(), "sm_");
}

TEST_CASE("emit: a problem is one argument or several words, and needs no GPU") {
  const Workspace work;
  const Outcome words = work.shell(no_gpu + "shoal emit gesv f64 n=3 --arch sm_80");
  CHECK(words.status == 0);
  CHECK_SAYS(words.out, "shoal_gesv_f64_n3");
  const json report = work.shell(no_gpu + "shoal emit --arch sm_80 'gesv f64 n=3' --json").json();
  CHECK(report.at("source") == words.out);
  CHECK(report.at("arch") == "sm_80");
}

TEST_CASE("emit: it shows the kernel that a plan runs, and notes tuning that no plan would find") {
  const Workspace work;
  work.write("tuning",
             "# shoal tuning 1\nsm_90 | gesv f64 n=3 nrhs=1 | unrolled lanes=1 threads=32 staging=none\n");
  const Outcome outcome =
      work.shell("SHOAL_TUNING=tuning shoal emit gesv f64 n=3 nrhs=0 keep_factors --arch sm_90");
  CHECK_SAYS(outcome.out, "shoal_getrf_f64_n3");
  CHECK_SAYS(outcome.err, "must be written 'gesv f64 n=3'");
}

TEST_CASE("explain: it gives the choice, the reason and what the compiled kernel uses") {
  const Workspace work;
  const std::string line = no_gpu + "shoal explain getrf f32 n=6 algorithm=registers --arch sm_90";
  const json report = work.shell(line + " --json").json();
  CHECK(report.at("algorithm") == "registers");
  CHECK(report.at("lanes") > 1);
  CHECK(report.at("registers") > 0);
  CHECK(report.at("stack_bytes") == 0);
  CHECK_SAYS(work.shell(line).out, report.at("reason").get<std::string>());
}

TEST_CASE("emit and explain: a bad problem or architecture exits 2") {
  const Workspace work;
  for (const std::string& start : {no_gpu + "shoal emit --json ", no_gpu + "shoal explain --json "}) {
    check_fails(work.shell(start + "gesv f64 n=3"), 2, "--arch");
    check_fails(work.shell(start + "gesv f64 n=0 --arch sm_90"), 2, "no kernel");
    check_fails(work.shell(start + "gesv f64 n=3 nrhs=0 --arch sm_90"), 2, "no kernel");
    check_fails(work.shell(start + "gesv f65 n=3 --arch sm_90"), 2, "f65");
    check_fails(work.shell(start + "gesv f64 n=3 --arch hopper"), 2, "hopper");
  }
}

}  // namespace
}  // namespace shoal::test
