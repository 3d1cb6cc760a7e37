// Compiles only if Shoal's declarations of XLA's binary interface agree with jaxlib's header.
#include "xla_abi.hpp"

#include <xla/ffi/api/c_api.h>

using namespace shoal::xla;

#define SAME_PLACE(Ours, ours, Theirs, theirs)                               \
  static_assert(offsetof(Ours, ours) == offsetof(XLA_FFI_##Theirs, theirs)); \
  static_assert(sizeof(Ours::ours) == sizeof(XLA_FFI_##Theirs::theirs))

static_assert(XLA_FFI_API_MAJOR == 0);
static_assert(joins_command_buffers == XLA_FFI_HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE);
static_assert(asks_for_metadata == XLA_FFI_Extension_Metadata);
static_assert(string_attribute == XLA_FFI_AttrType_STRING);
static_assert(execute_stage == XLA_FFI_ExecutionStage_EXECUTE);
static_assert(failed_precondition == XLA_FFI_Error_Code_FAILED_PRECONDITION);

SAME_PLACE(Version, minor, Api_Version, minor_version);
SAME_PLACE(Metadata, traits, Metadata, traits);
SAME_PLACE(Extension, metadata, Metadata_Extension, metadata);
SAME_PLACE(ErrorRequest, code, Error_Create_Args, errc);
SAME_PLACE(Query<void*>, answer, Stream_Get_Args, stream);
SAME_PLACE(Query<std::int32_t>, answer, DeviceOrdinal_Get_Args, device_ordinal);
SAME_PLACE(Api, make_error, Api, XLA_FFI_Error_Create);
SAME_PLACE(Api, stream, Api, XLA_FFI_Stream_Get);
SAME_PLACE(Api, ordinal, Api, XLA_FFI_DeviceOrdinal_Get);
SAME_PLACE(Buffer, data, Buffer, data);
SAME_PLACE(Buffer, sizes, Buffer, dims);
SAME_PLACE(Buffers, items, Args, args);
SAME_PLACE(Buffers, items, Rets, rets);
SAME_PLACE(Text, length, ByteSpan, len);
SAME_PLACE(Attributes, values, Attrs, attrs);
SAME_PLACE(Call, stage, CallFrame, stage);
SAME_PLACE(Call, attributes, CallFrame, attrs);
