#include "mtx.hpp"

#include <cmath>
#include <random>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "files.hpp"

namespace shoal::test {
namespace {

Dense from_mtx(const std::string& text) {
  std::istringstream stream(text);
  return read_all(*command::open_mtx(stream, "a.mtx"));
}

std::string mtx(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n" + body;
}

std::string refusal_of(const std::string& kind, const std::string& body) {
  return refusal([&] { from_mtx(mtx(kind, body)); });
}

double number(const std::string& word) {
  return from_mtx(mtx("array real general", "1 1\n" + word)).values.at(0).real();
}

TEST_CASE("mtx: the array format runs down the columns of its triangle") {
  CHECK(from_mtx(mtx("array integer general", "2 3\n1\n2\n3\n4\n5\n6\n")) ==
        Dense{{2, 3}, {1, 3, 5, 2, 4, 6}});
  CHECK(from_mtx(mtx("array real symmetric", "3 3\n1\n2\n3\n4\n5\n6\n")).values ==
        Values{1, 2, 3, 2, 4, 5, 3, 5, 6});
  CHECK(from_mtx(mtx("array real skew-symmetric", "3 3\n1\n2\n3\n")).values ==
        Values{0, -1, -2, 1, 0, -3, 2, 3, 0});
  CHECK(from_mtx(mtx("array complex hermitian", "2 2\n1 0\n2 3\n4 0\n")).values ==
        Values{1, {2, -3}, {2, 3}, 4});
  CHECK(from_mtx(mtx("array real general", "0 0\n")) == Dense{{0, 0}, {}});
}

TEST_CASE("mtx: the coordinate format mirrors either triangle") {
  CHECK(from_mtx(mtx("coordinate complex symmetric", "2 2 1\n2 1 2 3\n")).values ==
        Values{0, {2, 3}, {2, 3}, 0});
  CHECK(from_mtx(mtx("coordinate complex hermitian", "2 2 1\n1 2 2 3\n")).values ==
        Values{0, {2, 3}, {2, -3}, 0});
  CHECK(from_mtx(mtx("coordinate real skew-symmetric", "2 2 2\n2 1 5\n1 1 0\n")).values ==
        Values{0, -5, 5, 0});
  CHECK(from_mtx(mtx("coordinate pattern symmetric", "2 2 2\n1 1\n2 1\n")).values == Values{1, 1, 1, 0});
}

TEST_CASE("mtx: entries in any order, duplicates among them, sum to the matrix") {
  std::mt19937_64 random(3);
  std::normal_distribution<double> normal;
  for (int trial = 0; trial < 100; ++trial) {
    const std::int64_t rows = 1 + random() % 5;
    const std::int64_t columns = 1 + random() % 5;
    const std::int64_t count = random() % 60;
    Dense expected{{rows, columns}, Values(rows * columns)};
    std::string body = fmt::format("{} {} {}\n", rows, columns, count);
    for (std::int64_t entry = 0; entry < count; ++entry) {
      const std::int64_t place = random() % expected.values.size();
      const Value value{normal(random), normal(random)};
      expected.values[place] += value;
      body +=
          fmt::format("{} {} {} {}\n", place / columns + 1, place % columns + 1, value.real(), value.imag());
    }
    CHECK(from_mtx(mtx("coordinate complex general", body)) == expected);
  }
}

TEST_CASE("mtx: the banner may start with a single %") {
  CHECK(from_mtx("%MatrixMarket matrix array real general\n% note\n1 2\n3\n4\n") == Dense{{1, 2}, {3, 4}});
}

TEST_CASE("mtx: letter case, line ends, blank lines and comments do not matter") {
  const std::string text =
      "\xef\xbb\xbf%%matrixmarket MATRIX Coordinate\tREAL General \r\n%\r\n\r\n  % note\r\n"
      " 2\t2  2\r\n\r\n+1 01 1.5 % first\r\n% between\r\n2 2 -2\r\n\r\n% end";
  CHECK(from_mtx(text).values == Values{1.5, 0, 0, -2});
}

TEST_CASE("mtx: numbers are read as C and Fortran print them") {
  for (const char* word : {"250", "+250.", "2.5e2", "2.5E+02", ".25D+03", "2500d-1", "2.5Q2", "0.25+003"}) {
    CHECK(number(word) == 250);
  }
  CHECK(number("-0.1-299") == -1e-300);
  CHECK(number("5e-324") == 0x1p-1074);
  CHECK(number("1e-999") == 0);
  CHECK(number("-Infinity") == -HUGE_VAL);
  CHECK(std::isnan(number("NaN")));
  for (const char* word : {"1,5", "1.5x", "1e", "1-2", "--1", "d3", "1e999"}) {
    CHECK_SAYS(refusal([&] { number(word); }), fmt::format("a.mtx:3: '{}'", word));
  }
}

TEST_CASE("mtx: a refusal names the line and what would be right") {
  const std::string general = "coordinate real general";
  CHECK_SAYS(refusal([] { from_mtx("1,2\n3,4\n"); }), "a.mtx:1: this is no .npy file");
  CHECK_SAYS(refusal_of("coordinate real", ""),
             "a.mtx:1: expected '%%MatrixMarket matrix FORMAT FIELD SYMMETRY'");
  CHECK_SAYS(refusal_of("sparse real general", ""), "'sparse'; it must be one of: coordinate, array");
  CHECK_SAYS(refusal_of("array pattern general", ""), "must be coordinate");
  CHECK_SAYS(refusal_of(general, "% only this\n"), "ends before the matrix's sizes");
  CHECK_SAYS(refusal_of(general, "2 2\n"), "a.mtx:2: expected 'ROWS COLUMNS ENTRIES', but found '2 2'");
  CHECK_SAYS(refusal_of(general, "-2 2 0\n"), "the number of rows is '-2'");
  CHECK_SAYS(refusal_of(general, "2 3 1\n\n0 1 1\n"),
             "a.mtx:4: the row is '0'; it must be a whole number from 1 to 2");
  CHECK_SAYS(refusal_of(general, "2 3 1\n1 4 1\n"),
             "the column is '4'; it must be a whole number from 1 to 3");
  CHECK_SAYS(refusal_of(general, "2 2 1\n1 1 1 2\n"), "expected 'ROW COLUMN VALUE'");
  CHECK_SAYS(refusal_of(general, "2 2 9000000000000000000\n1 1 1\n"),
             "ends after 1 of its 9000000000000000000");
  CHECK_SAYS(refusal_of(general, "2 2 1\n1 1 1\n2 2 1\n"), "a.mtx:4: more entries follow the 1");
}

TEST_CASE("mtx: entries that contradict the symmetry are refused") {
  CHECK_SAYS(refusal_of("array real symmetric", "2 3\n"), "2 x 3 is not square");
  CHECK_SAYS(refusal_of("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1\n"),
             "a.mtx:4: entry (1, 2) is across");
  CHECK_SAYS(refusal_of("coordinate real skew-symmetric", "2 2 1\n2 2 1\n"), "must be 0");
  CHECK_SAYS(refusal_of("coordinate complex hermitian", "2 2 1\n2 2 1 1\n"), "must be real");
}

TEST_CASE("mtx: the blocks of a huge sparse matrix are read without making it dense") {
  std::istringstream stream(
      mtx("coordinate real symmetric", "2000000000 2000000000 2\n2000000000 1999999999 7\n3 1 9\n"));
  const auto array = command::open_mtx(stream, "a.mtx");
  array->load(2);
  Values last_two(2);
  array->read(4'000'000'000'000'000'000 - 2, last_two);
  CHECK(last_two == Values{7, 0});
}

TEST_CASE("mtx: a file with random damage is read or refused by name") {
  std::mt19937 random(4);
  const std::string whole = mtx("coordinate complex hermitian", "3 3 3\n1 1 2 0\n3 1 -1D0 .5\n3 2 1e-3 4\n");
  for (int trial = 0; trial < 3000; ++trial) {
    std::string damaged = whole;
    const char byte = trial % 2 == 0 ? whole[random() % whole.size()] : static_cast<char>(random());
    damaged[random() % whole.size()] = byte;
    const std::string outcome = refusal([&] { from_mtx(damaged); });
    CHECK((outcome == "accepted" || outcome.starts_with("a.mtx:")));
  }
}

}  // namespace
}  // namespace shoal::test
