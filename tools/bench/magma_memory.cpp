#include "magma_memory.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include <cuda_runtime_api.h>

namespace {

struct Block {
  void* data = nullptr;
  std::size_t bytes = 0;
  bool idle = false;
};

// One thread queues all work on one stream, so an idle block can be lent again at once.
std::vector<Block> blocks;

}  // namespace

extern "C" int magma_malloc(void** data, std::size_t bytes) {
  constexpr int device_allocation_failed = -113;
  auto block = std::ranges::find_if(blocks, [&](const Block& b) { return b.idle && b.bytes == bytes; });
  if (block == blocks.end()) {
    // MAGMA takes a null pointer for failure, even of no bytes.
    if (cudaMalloc(data, std::max<std::size_t>(bytes, 1)) != cudaSuccess) return device_allocation_failed;
    block = blocks.insert(block, {.data = *data, .bytes = bytes});
  }
  block->idle = false;
  *data = block->data;
  return 0;
}

extern "C" int magma_free_internal(void* data, const char* /*function*/, const char* /*file*/, int /*line*/) {
  constexpr int invalid_pointer = -115;
  const auto block = std::ranges::find(blocks, data, &Block::data);
  if (block == blocks.end()) return cudaFree(data) == cudaSuccess ? 0 : invalid_pointer;
  block->idle = true;
  return 0;
}

void shoal::bench::release_idle_magma_memory() {
  for (const Block& block : blocks) {
    if (block.idle) cudaFree(block.data);
  }
  std::erase_if(blocks, [](const Block& block) { return block.idle; });
}
