#include "parsers.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <vector>

#include <shoal/error.hpp>

#include "emit/emit.hpp"
#include "entry.hpp"
#include "manifest.hpp"
#include "mtx.hpp"
#include "npy.hpp"
#include "problem/text.hpp"
#include "tuning/decide.hpp"

namespace shoal::fuzz {
namespace {

constexpr std::string_view file_name = "input";

void promise(bool kept, const char* what) {
  if (!kept) throw std::logic_error(what);
}

template <class Parse>
bool accepted(std::string_view refusal_starts_with, Parse parse) {
  try {
    parse();
    return true;
  } catch (const Error& error) {
    promise(error.kind() == Error::Kind::invalid_argument, "a refusal blames the input");
    promise(std::string_view(error.what()).starts_with(refusal_starts_with), "a refusal names the file");
    return false;
  }
}

void check_plannable(const generator::Problem& parsed) {
  promise(generator::parse_problem(generator::to_text(parsed)) == parsed,
          "a problem's text parses back to it");
  const auto work = generator::work_of(parsed);
  if (!work) return;
  for (const generator::Target target :
       {generator::Target{70}, generator::Target{75}, generator::Target{90}}) {
    const generator::Source source = generator::emit(*work, generator::choose(*work, target).config);
    promise(source.text.find(source.name) != std::string::npos, "the source has its entry point");
    promise(source.threads > 0 && source.threads <= 1024, "a block has from 1 to 1024 threads");
    promise(source.shared_bytes >= 0 && source.shared_bytes <= target.shared_bytes(),
            "shared memory fits the card");
  }
}

// Only the ends, since a few bytes can stand for 100,000 problems.
void check_plannable(const std::vector<generator::Problem>& problems) {
  promise(problems.size() <= generator::max_expansion, "an expansion keeps to its limit");
  if (problems.empty()) return;
  check_plannable(problems.front());
  if (problems.size() > 1) check_plannable(problems.back());
}

bool array(std::string_view bytes, decltype(command::open_npy) open, std::optional<std::int64_t> blocks) {
  std::istringstream stream{std::string(bytes)};
  std::unique_ptr<command::Array> opened;
  const auto parse = [&] {
    opened = open(stream, std::string(file_name));
    opened->load(blocks);
  };
  if (!accepted(file_name, parse)) return false;
  const auto size = command::size_of(opened->info().shape, 1);
  promise(size.has_value(), "the elements can be counted");
  std::vector<command::Value> values(std::min<std::int64_t>(*size, 64));
  opened->read(0, values);
  opened->read(*size - std::ssize(values), values);
  return true;
}

bool decodes(std::string_view bytes) {
  const cache::Decoded decoded = cache::decode(bytes);
  const bool sound = decoded.health == cache::Health::sound;
  promise(!sound || cache::encode(decoded.entry) == bytes, "a sound entry encodes to the same bytes");
  promise(sound || decoded.entry.payload.empty(), "only a sound entry has a payload");
  return sound;
}

}  // namespace

bool problem(std::string_view bytes) {
  std::vector<generator::Problem> problems;
  if (!accepted("", [&] { problems = generator::parse_problems(bytes); })) return false;
  check_plannable(problems);
  return true;
}

bool manifest(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  command::ProblemList list;
  const bool whole = accepted(file_name, [&] { command::read_manifest(stream, file_name, list); });
  check_plannable(list.problems());
  return whole;
}

bool npy(std::string_view bytes) { return array(bytes, command::open_npy, {}); }

bool mtx(std::string_view bytes) {
  const bool whole = array(bytes, command::open_mtx, {});
  promise(array(bytes, command::open_mtx, 2) == whole, "taking blocks does not change what is refused");
  return whole;
}

bool entry(std::string_view bytes) {
  // A fuzzer cannot guess a checksum, and would never get past it.
  if (bytes.size() >= 16) {
    std::vector<char> sealed(bytes.begin(), bytes.end());
    const XXH64_hash_t checksum = XXH3_64bits(sealed.data() + 16, sealed.size() - 16);
    std::memcpy(sealed.data() + 8, &checksum, sizeof checksum);
    decodes({sealed.data(), sealed.size()});
  }
  return decodes(bytes);
}

bool tuning(std::string_view bytes) {
  std::optional<generator::Tuning> table;
  if (!accepted(file_name, [&] { table.emplace(std::string(file_name), bytes); })) return false;
  const std::vector<generator::TuningEntry> entries = table->entries();
  promise(generator::Tuning("again", table->text()).entries() == entries, "a table's text parses back to it");
  if (entries.empty()) return true;
  generator::TuningEntry last = entries.back();
  promise(table->find(last.device, last.problem) == last, "the last entry counts");
  generator::fault_of(last);
  last.config = "another";
  table->set(last);
  promise(table->entries().back() == last && table->entries().size() == entries.size(),
          "an entry is replaced in its place");
  return true;
}

}  // namespace shoal::fuzz
