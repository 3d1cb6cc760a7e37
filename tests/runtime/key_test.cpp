// Which headers a kernel's key covers, and that the compilers see no others.
#include <doctest/doctest.h>

#include "errors.hpp"
#include "headers.hpp"
#include "kernels/binaries.hpp"
#include "scratch.hpp"

namespace shoal::test {
namespace {

using Headers = std::vector<templates::Header>;

const Headers two_families = {{"base/common.cuh", "// Not for one/outer.cuh alone.\n"},
                              {"one/outer.cuh", "#include \"base/common.cuh\"\n#include \"one/inner.cuh\"\n"},
                              {"one/inner.cuh", "#include \"one/outer.cuh\"\n"},
                              {"two/outer.cuh", "#include \"base/common.cuh\"\n"}};

std::string names_included_by(std::string_view source) {
  std::string names;
  for (const templates::Header& header : templates::included_by(source, two_families))
    names.append(header.name) += ' ';
  return names;
}

class EchoCompiler final : public detail::Compiler {
 public:
  [[nodiscard]] std::string device() const override { return "host"; }
  [[nodiscard]] std::string version() const override { return "1"; }
  [[nodiscard]] std::vector<std::string> usable_versions() const override { return {version()}; }
  [[nodiscard]] std::string settings() const override { return {}; }
  [[nodiscard]] std::string compile(const generator::Source& source) const override { return source.text; }
};

TEST_CASE("a source includes what its headers include, each once, however it spells the directive") {
  CHECK(names_included_by("#include \"one/inner.cuh\"") == "one/inner.cuh one/outer.cuh base/common.cuh ");
  for (const char* source : {"#include \"two/outer.cuh\"", " # /**/ include<two/outer.cuh>",
                             "#define NAME \"two/outer.cuh\"\n#include NAME"})
    CHECK(names_included_by(source) == "two/outer.cuh base/common.cuh ");
  CHECK(names_included_by("#include <math.h>\n#include \"absent.cuh\"\n.cuh").empty());
}

TEST_CASE("a changed header compiles again the kernels that include it, and no others") {
  const Scratch folder;
  detail::Settings settings;
  settings.cache_dir = folder.path();
  const auto compiled = [&](const Headers& headers) {
    std::string families;
    for (const std::string family : {"one", "two"}) {
      const generator::Source source{{.name = family}, "#include \"" + family + "/outer.cuh\"\n"};
      if (detail::Binaries(settings, headers).obtain(EchoCompiler(), source, family).origin ==
          Origin::compiler)
        families += family;
    }
    return families;
  };
  const auto changing = [](std::size_t header) {
    Headers headers = two_families;
    headers[header].text = "// changed";
    return headers;
  };
  CHECK(compiled(two_families) == "onetwo");
  CHECK(compiled(two_families).empty());
  CHECK(compiled(changing(0)) == "onetwo");
  CHECK(compiled(changing(2)) == "one");
  CHECK(compiled(changing(3)) == "two");
}

TEST_CASE("a compiler finds the headers that the key covers, and no others") {
  for (const auto& compiler : {detail::make_host_compiler(), detail::make_nvrtc_compiler({.sm = 90})}) {
    CHECK_FALSE(compiler->compile({{.name = "seen"}, "# include <base/arguments.cuh>\n"}).empty());
    check_error(Error::Kind::compilation, {"base/arguments.cuh"}, [&] {
      std::ignore = compiler->compile({{.name = "hidden"}, "#include \"base/argu\\\nments.cuh\"\n"});
    });
  }
}

}  // namespace
}  // namespace shoal::test
