#include "manifest.hpp"

#include <random>
#include <sstream>

#include <doctest/doctest.h>

#include "files.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using command::ProblemList;
using Texts = std::vector<std::string>;

Texts texts_of(const ProblemList& list) {
  Texts texts;
  for (const generator::Problem& problem : list.problems()) texts.push_back(generator::to_text(problem));
  return texts;
}

Texts read(const std::string& bytes, std::size_t architectures = 1) {
  std::istringstream stream(bytes);
  ProblemList list(architectures);
  command::read_manifest(stream, "m.txt", list);
  return texts_of(list);
}

std::string refused(const std::string& bytes, std::size_t architectures = 1) {
  return refusal([&] { read(bytes, architectures); });
}

std::string pick(std::mt19937& random, const Texts& choices) { return choices[random() % choices.size()]; }

std::string random_problem(std::mt19937& random) {
  std::string text = pick(random, {"gesv", "getrf", "getrs"});
  text += pick(random, {" f32", " f64", " c64", " c128"});
  text += " n=" + std::to_string(random() % 33);
  text += pick(random, {"", " a=row-major", " a=interleaved", " a=pointers:40"});
  return text + pick(random, {"", " algorithm=registers"});
}

/// The problem as somebody might type it.
std::string typed(std::mt19937& random, const std::string& problem) {
  std::string line = pick(random, {"", " ", "\t"});
  for (const char c : problem) {
    if (c == ' ') line += pick(random, {"", " ", "\t"});
    line += random() % 2 == 0 ? c : static_cast<char>(std::toupper(c));
  }
  return line + pick(random, {"", "  ", "#x", " # getrf f32 n=2", " # caf\xe9"});
}

TEST_CASE("manifest: lists and ranges expand in order") {
  CHECK(read("gesv f32,f64 n=2..3\ngetrf c64 n=7,9") == Texts{"gesv f32 n=2", "gesv f32 n=3", "gesv f64 n=2",
                                                              "gesv f64 n=3", "getrf c64 n=7",
                                                              "getrf c64 n=9"});
  CHECK(read("").empty());
}

TEST_CASE("manifest: spelling changes no problem, and a bad word is named with its line") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const std::string end = pick(random, {"\n", "\r\n", "\r"});
    std::string bytes = pick(random, {"", "\xef\xbb\xbf"});
    bytes += pick(random, {"", "# shoal manifest 1", "#SHOAL Manifest 1", "# shoal manifest of mine"});
    Texts problems;
    const unsigned lines = 1 + random() % 8;
    for (unsigned line = 1; line < lines; ++line) {
      bytes += end;
      bytes += random() % 3 == 0 ? pick(random, {"", " \t", "# shoal manifest 2"})
                                 : typed(random, problems.emplace_back(random_problem(random)));
    }
    CHECK(read(bytes + pick(random, {"", end})) == problems);
    bytes += end + random_problem(random);
    bytes += " fast=1";
    const std::string message = refused(bytes + end);
    CHECK_SAYS(message, "m.txt:" + std::to_string(lines + 1) + ": ");
    CHECK_SAYS(message, "'fast=1'");
  }
}

TEST_CASE("manifest: damaged text is refused by line, or gives problems that read back the same") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::string bytes = "# shoal manifest 1\ngetrs f32,c64 n=2..4 nrhs=2\n" + random_problem(random);
    char& victim = bytes[random() % bytes.size()];
    victim = static_cast<char>(random());
    if (const std::string message = refused(bytes); message != "accepted") {
      CHECK(message.starts_with("m.txt:"));
      continue;
    }
    std::string again;
    for (const std::string& text : read(bytes)) again += text + '\n';
    CHECK(read(again) == read(bytes));
  }
}

TEST_CASE("manifest: another version or encoding is refused for what it is") {
  using namespace std::string_literals;
  CHECK_SAYS(refused("# shoal manifest 2\nnew syntax\n"), "m.txt:1: the manifest's version is '2'");
  CHECK_SAYS(refused("\xef\xbb\xbf# Shoal Manifest 99999999999999999999\r\n"), "newer Shoal");
  CHECK_SAYS(refused("\xff\xfeg\0e\0s\0v\0"s), "UTF-16");
  CHECK_SAYS(refused("\0g\0e\0s\0v"s), "UTF-16");
  CHECK_SAYS(refused(npy({{1}, {1}})), "binary");
  CHECK_SAYS(refused("gesv\xc2\xa0"
                     "f64 n=3"),
             "'gesv\\xc2\\xa0f64' is not plain ASCII");
  CHECK_SAYS(refused(std::string(100'000, 'x')), "longer than");
}

TEST_CASE("manifest: the limit counts every line and architecture, and stops the reading") {
  const std::string half = "gesv f64 n=1..10 nrhs=1..50\n";
  CHECK(read(half + half, 100).size() == 1000);
  CHECK_SAYS(refused(half + half + "getrf f32 n=1\nnot read\n", 100), "m.txt:3: 'getrf f32 n=1' brings");
  CHECK_SAYS(refused("gesv f64 n=1 nrhs=1..999999999999"), "limit of 100000");
}

TEST_CASE("manifest: arguments give the same problems quoted or loose") {
  for (const Texts& arguments :
       {Texts{"gesv f64 n=3 keep_factors", "GETRF f32 n=2", "getrs c64 n=4"},
        Texts{"gesv", "f64", "n=3", "keep_factors", "GETRF f32 n=2 getrs", "c64 n=4"}}) {
    ProblemList list;
    command::read_arguments(arguments, list);
    CHECK(texts_of(list) == Texts{"gesv f64 n=3 keep_factors=true", "getrf f32 n=2", "getrs c64 n=4"});
  }
  const Texts blas{"gemm f32 n=2", "trsm f64 n=3", "gemv c64 n=4", "gemm f64 n=5"};
  ProblemList list;
  command::read_arguments(blas, list);
  CHECK(texts_of(list) == blas);
}

}  // namespace
}  // namespace shoal::test
