#include "xla.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "launch.hpp"

namespace shoal::xla {
namespace {

constexpr int host = -1;

struct Prepared {
  python::Launch launch;
  std::int64_t batch_axes;
  std::vector<bool> is_operand;  // for each buffer
};

std::optional<std::int64_t> number_in(const std::string& word) {
  return word == "-" ? std::nullopt : std::optional<std::int64_t>(std::stoll(word));
}

Prepared prepare(const std::string& text, int place) {
  std::istringstream words(text);
  std::string problem;
  std::int64_t batch_axes = 0;
  int worker = host;
  std::string alpha;
  if (!(std::getline(words, problem) >> batch_axes >> worker >> alpha))
    throw std::invalid_argument("Shoal cannot read the custom call '" + text + "'");

  std::vector<python::NamedOperand> operands;
  std::vector<bool> is_operand;
  for (std::string name, stride; words >> name >> stride;) {
    is_operand.push_back(name != "-");
    if (is_operand.back()) operands.emplace_back(name, number_in(stride), std::nullopt);
  }
  const bool streams = place == host && worker != host;
  const Engine& engine = python::engine_at(streams ? worker : place);
  const auto group = streams ? std::optional(python::group_at(worker)) : std::nullopt;
  return {{engine, group, problem, operands, number_in(alpha)}, batch_axes, is_operand};
}

// Never destroyed, as XLA's threads may still be running when the process exits.
const Prepared& prepared_for(std::string_view text, int place) {
  static std::mutex mutex;
  static auto* const kept = new std::map<int, std::map<std::string, Prepared, std::less<>>>;
  std::unique_lock lock(mutex);
  auto& own = (*kept)[place];
  if (const auto found = own.find(text); found != own.end()) return found->second;
  // Other calls go on while this one compiles.
  lock.unlock();
  Prepared prepared = prepare(std::string(text), place);
  lock.lock();
  return own.try_emplace(std::string(text), std::move(prepared)).first->second;
}

void execute(const Call& call, const Prepared& prepared, void* stream) {
  const auto buffers = static_cast<std::size_t>(call.inputs.count + call.outputs.count);
  if (buffers != prepared.is_operand.size() || call.outputs.count == 0 ||
      call.outputs.items[0]->rank < prepared.batch_axes)
    throw std::invalid_argument("the buffers of Shoal's custom call are not those that it names");

  std::vector<std::uintptr_t> addresses;
  auto is_operand = prepared.is_operand.begin();
  for (const Buffers* side : {&call.inputs, &call.outputs}) {
    for (const Buffer* buffer : std::span(side->items, side->count)) {
      if (*is_operand++) addresses.push_back(reinterpret_cast<std::uintptr_t>(buffer->data));
    }
  }
  // The sizes are those of this device's shard.
  const std::int64_t* const sizes = call.outputs.items[0]->sizes;
  const auto batch = std::accumulate(sizes, sizes + prepared.batch_axes, std::int64_t{1}, std::multiplies());
  prepared.launch.run(batch, addresses, reinterpret_cast<std::uintptr_t>(stream), 0);
}

Error* handle(const Call& call, bool on_gpu) try {
  if (const Extension* asked = call.head.extension; asked != nullptr && asked->kind == asks_for_metadata) {
    asked->metadata->version = {.head = {sizeof(Version)}, .major = 0, .minor = 3};
    asked->metadata->traits = on_gpu ? joins_command_buffers : 0;
    return nullptr;
  }
  if (call.attributes.count != 1 || call.attributes.kinds[0] != string_attribute)
    throw std::invalid_argument("Shoal's custom call takes one attribute, which is a text");
  const Text& text = *static_cast<const Text*>(call.attributes.values[0]);

  Query<std::int32_t> place{{sizeof(place)}, call.context, host};
  if (Error* const error = on_gpu ? call.api->ordinal(&place) : nullptr) return error;
  const Prepared& prepared = prepared_for({text.start, text.length}, place.answer);
  if (call.stage != execute_stage) return nullptr;

  Query<void*> stream{{sizeof(stream)}, call.context};
  if (Error* const error = on_gpu ? call.api->stream(&stream) : nullptr) return error;
  execute(call, prepared, stream.answer);
  return nullptr;
} catch (const std::exception& error) {
  ErrorRequest request{{sizeof(request)}, error.what(), failed_precondition};
  return call.api->make_error(&request);
}

}  // namespace

Error* run_on_cpu(Call* call) { return handle(*call, false); }
Error* run_on_cuda(Call* call) { return handle(*call, true); }

}  // namespace shoal::xla
