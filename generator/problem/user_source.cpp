#include "problem/user_source.hpp"

#include <charconv>

#include "problem/problem.hpp"
#include "refuse.hpp"
#include "words.hpp"

namespace shoal::generator {

UserSource::UserSource(std::string_view text) {
  if (text.empty()) return;
  if (text.size() > max_source_bytes)
    refuse("the assembly's source is longer than the limit of {} bytes", max_source_bytes);
  if (text.find('\0') != std::string_view::npos)
    refuse("the assembly's source holds a zero byte, so it is binary or UTF-16: give it as UTF-8");
  text = without_byte_order_mark(text);
  std::string clean;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") clean += text[i] == '\r' ? '\n' : text[i];
  }
  text_ = std::make_shared<const std::string>(std::move(clean));
}

UserSource UserSource::unescaped(std::string_view word) {
  std::string text;
  for (std::size_t i = 0; i < word.size(); ++i) {
    auto byte = static_cast<unsigned char>(word[i]);
    if (byte == '%') {
      const std::string_view digits = word.substr(i + 1, 2);
      if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2)
        refuse("'%{}' in the assembly is not a byte's two hexadecimal digits: write % itself as %25", digits);
      i += 2;
    }
    text += static_cast<char>(byte);
  }
  return UserSource(text);
}

std::string UserSource::escaped() const {
  std::string word;
  for (const char c : text()) {
    const bool plain = c > ' ' && c <= '~' && std::string_view("%#,|'\"\\").find(c) == std::string_view::npos;
    word += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return word;
}

// Each call has a file name of its own, which the compiler's message then gives if the function is missing.
std::string users_part(const Problem& problem, std::string_view element) {
  const auto call = [](std::string_view function, std::string_view signature, bool takes_x) {
    return fmt::format(R"(#line 1 "the assembly must define {1}"
template <class shoal_T>
SHOAL_DEVICE {2} shoal::device::users_{0}(const void* shoal_data, Index shoal_k, int shoal_i, int shoal_j{3}) {{
  return ::shoal_user::{0}(*static_cast<const ::shoal_user::Data*>(shoal_data), shoal_k, shoal_i, shoal_j{4});
}}
)",
                       function, signature, takes_x ? "void" : "shoal_T", takes_x ? ", shoal_T shoal_x" : "",
                       takes_x ? ", shoal_x" : "");
  };
  std::string text = fmt::format(R"(
#include "base/user_code.cuh"

namespace shoal_user {{
using Element = {0};
#line 1 "assembly"
{1}

}}
#line 1 "the assembly must define struct Data"
static_assert(sizeof(shoal_user::Data) == {2}, "sizeof(Data) is not the descriptor's data_bytes, which is {2}");
static_assert(alignof(shoal_user::Data) <= 16, "Data may be aligned to at most 16 bytes");
)",
                                 element, problem[field::assembly].text(), problem[field::data_bytes]);
  text += call("matrix", "Element matrix(const Data&, long long system, int i, int j)", false);
  if (problem[field::rhs])
    text += call("rhs", "Element rhs(const Data&, long long system, int i, int column)", false);
  if (problem[field::consume])
    text +=
        call("consume", "void consume(const Data&, long long system, int i, int column, Element x)", true);
  return text;
}

}  // namespace shoal::generator
