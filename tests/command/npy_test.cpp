#include "npy.hpp"

#include <cmath>
#include <random>
#include <sstream>

#include <doctest/doctest.h>

#include "files.hpp"

namespace shoal::test {
namespace {

using namespace std::string_literals;

Dense from_npy(const std::string& bytes) {
  std::istringstream stream(bytes);
  return read_all(*command::open_npy(stream, "a.npy"));
}

std::string refusal_of(const std::string& bytes) {
  return refusal([&] { from_npy(bytes); });
}

std::string header(const std::string& descr, const std::string& shape) {
  return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}";
}

Value element(const std::string& descr, const std::string& data) {
  return from_npy(raw_npy(header("'" + descr + "'", "(1,)"), data)).values.at(0);
}

Type type_of(std::string_view descr) { return command::parse_dtype(descr).value_or(command::Dtype()).type; }

TEST_CASE("npy: every dtype, byte order, element order and version gives the same values") {
  std::mt19937 random(1);
  for (const std::string code : {"f4", "f8", "c8", "c16", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"}) {
    for (int trial = 0; trial < 24; ++trial) {
      Dense array{.shape = Shape(random() % 4), .values = {}};
      for (std::int64_t& extent : array.shape) extent = random() % 5;
      array.values.resize(command::size_of(array.shape, 1).value_or(0));
      std::uniform_int_distribution<int> number(code[0] == 'u' ? 0 : -128, 127);
      for (Value& value : array.values) value = Value(number(random), code[0] == 'c' ? number(random) : 0);
      const std::string descr = (trial % 2 == 0 ? "<" : ">") + code;
      CAPTURE(descr);
      CHECK(from_npy(npy(array, descr, trial % 4 >= 2, 1 + trial % 3)) == array);
    }
  }
}

TEST_CASE("npy: integers keep their sign at their extremes, and any non-zero bool is one") {
  CHECK(element("|u1", "\xff") == 255.0);
  CHECK(element("|i1", "\x80") == -128.0);
  CHECK(element(">i2", "\x80\x01") == -32767.0);
  CHECK(element("<u4", "\xff\xff\xff\xff") == 4294967295.0);
  CHECK(element("<u8", std::string(8, '\xff')) == 0x1p64);
  CHECK(element(">i8", "\x80\0\0\0\0\0\0\0"s) == -0x1p63);
  CHECK(element("|b1", "\0"s) == 0.0);
  CHECK(element("|b1", "\x02") == 1.0);
}

TEST_CASE("npy: float16 is exact, subnormals and specials included") {
  CHECK(element("<f2", "\x00\x3c"s) == 1.0);
  CHECK(element(">f2", "\xc1\x00"s) == -2.5);
  CHECK(element(">f2", "\x7b\xff") == 65504.0);
  CHECK(element(">f2", "\x04\x00"s) == 0x1p-14);
  CHECK(element(">f2", "\x00\x01"s) == 0x1p-24);
  CHECK(element(">f2", "\xfc\x00"s) == -HUGE_VAL);
  CHECK(std::isnan(element(">f2", "\x7e\x00"s).real()));
}

TEST_CASE("npy: types promote as in numpy.linalg.solve") {
  using command::promote;
  CHECK(promote(type_of("<f4"), type_of("<f2")) == Type::f32);
  CHECK(promote(type_of("<f4"), type_of("<f8")) == Type::f64);
  CHECK(promote(type_of("<f4"), type_of("|i1")) == Type::f64);
  CHECK(promote(type_of("<f4"), type_of("<c8")) == Type::c64);
  CHECK(promote(type_of("<c8"), type_of("<f8")) == Type::c128);
  CHECK(promote(type_of("|b1"), type_of("<c8")) == Type::c128);
}

TEST_CASE("npy: a header may be spelled as other writers spell it") {
  for (const char* text : {R"({"shape":(1,2),"fortran_order":False,"descr":"u1"})",
                           "{'descr': '=u1', 'fortran_order': False, 'shape': (1L, 2L), }   ",
                           " { 'descr' : '<u1' ,\n 'fortran_order' : True , 'shape' : ( 1 , 2 , ) }"}) {
    CHECK(from_npy(raw_npy(text, "\x07\x09")) == Dense{{1, 2}, {7, 9}});
  }
}

TEST_CASE("npy: a refusal names the file and the field at fault") {
  CHECK_SAYS(refusal_of(raw_npy(header("'|O'", "(0,)"), "")), "a.npy: dtype '|O' is not supported");
  CHECK_SAYS(refusal_of(raw_npy(header("'<f16'", "(0,)"), "")), "dtype '<f16' is not supported");
  CHECK_SAYS(refusal_of(raw_npy(header("[('x', '<f8')]", "(0,)"), "")), "structured");
  CHECK_SAYS(refusal_of(raw_npy(header("'<f8'", "(-1,)"), "")), "expected a size from 0");
  CHECK_SAYS(refusal_of(raw_npy(header("'<f8'", "(99999999999999999999,)"), "")), "expected a size from 0");
  CHECK_SAYS(refusal_of(raw_npy(header("'<f8'", "(0,)"), "", 4)), "version 4.0");
  CHECK_SAYS(refusal_of(raw_npy("{'descr': '<f8', 'shape': (0,)}", "")), "has no 'fortran_order'");
  CHECK_SAYS(refusal_of(raw_npy("{'descr': '<f8', 'descr': '<f8'}", "")), "unexpected key 'descr'");
  CHECK_SAYS(refusal_of(raw_npy("{'fortran_order': \033}", "")), R"(expected True or False at '\x1b}')");
  CHECK_SAYS(refusal_of("\x93numpy and more"), "starts with");
}

TEST_CASE("npy: the data must be as long as the header says") {
  const std::string data(16, '\0');
  CHECK_SAYS(refusal_of(raw_npy(header("'<f8'", "(3,)"), data)), "takes 24 bytes, but 16 follow");
  CHECK_SAYS(refusal_of(raw_npy(header("'<f4'", "(2,)"), data)), "too long");
  // 2^61 + 2 doubles wrap around to exactly 16 bytes.
  CHECK_SAYS(refusal_of(raw_npy(header("'<f8'", "(2305843009213693954,)"), data)), "more than 2^63");
  CHECK_SAYS(refusal_of("\x93NUMPY\x02\x00\xff\xff\xff\xff{"s), "header needs 4294967307 bytes");
}

TEST_CASE("npy: a file cut anywhere is refused") {
  const std::string whole = npy({{2, 2}, {1, 2, 3, 4}});
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_SAYS(refusal_of(whole.substr(0, size)), "truncated");
}

TEST_CASE("npy: a file with random damage is read or refused by name") {
  std::mt19937 random(2);
  const std::string whole = npy({{2, 2}, {1, 2, 3, 4}}, "<i2");
  for (int trial = 0; trial < 3000; ++trial) {
    std::string damaged = whole;
    const char byte = trial % 2 == 0 ? whole[random() % whole.size()] : static_cast<char>(random());
    damaged[random() % whole.size()] = byte;
    const std::string outcome = refusal_of(damaged);
    CHECK((outcome == "accepted" || outcome.starts_with("a.npy: ")));
  }
}

TEST_CASE("npy: a written header aligns the data and reads back") {
  for (const Shape& shape : {Shape{0}, Shape{3, 0}, Shape{0, 32, INT64_MAX}}) {
    const std::string bytes = command::npy_header(command::dtype_of(Type::c128), shape);
    CHECK(bytes.size() % 64 == 0);
    CHECK(bytes.back() == '\n');
    CHECK(from_npy(bytes).shape == shape);
  }
}

}  // namespace
}  // namespace shoal::test
