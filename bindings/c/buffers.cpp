#include <shoal/buffer.hpp>

#include "handle.hpp"

using shoal::c::guarded;
using shoal::c::required;

struct shoalBuffer {
  shoal::Buffer<std::byte> bytes;
};

namespace {

shoalBuffer& existing(shoalBuffer_t buffer) {
  return required("buffer", buffer, SHOAL_STATUS_NOT_INITIALIZED);
}

template <class Byte, class Void>
std::span<Byte> host_bytes(const char* name, Void* data, std::size_t bytes) {
  return bytes == 0 ? std::span<Byte>() : std::span(&required(name, static_cast<Byte*>(data)), bytes);
}

}  // namespace

shoalStatus_t shoalBufferCreate(shoalHandle_t handle, size_t bytes, shoalBuffer_t* buffer) {
  return guarded(__func__, [&] {
    required("buffer", buffer) = nullptr;
    *buffer = new shoalBuffer{{shoal::c::opened(handle).engine, bytes}};
  });
}

void* shoalBufferData(shoalBuffer_t buffer) { return buffer == nullptr ? nullptr : buffer->bytes.data(); }

shoalStatus_t shoalBufferUpload(shoalBuffer_t buffer, const void* from, size_t bytes, shoalStream_t stream) {
  return guarded(__func__, [&] {
    existing(buffer).bytes.upload(host_bytes<const std::byte>("from", from, bytes), stream);
  });
}

shoalStatus_t shoalBufferDownload(shoalBuffer_t buffer, void* to, size_t bytes, shoalStream_t stream) {
  return guarded(__func__,
                 [&] { existing(buffer).bytes.download(host_bytes<std::byte>("to", to, bytes), stream); });
}

shoalStatus_t shoalBufferDestroy(shoalBuffer_t buffer) {
  return guarded(__func__, [&] { delete &existing(buffer); });
}
