// The part of the binary interface of XLA's foreign function calls that Shoal uses, in version 0.3.
//
// It is declared here so that building Shoal needs no jaxlib. tests/python/xla_abi.cpp holds it to the header
// of the jaxlib that is installed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace shoal::xla {

struct Error;
struct Context;

/// What each of XLA's records starts with.
struct Head {
  std::size_t bytes = 0;
  struct Extension* extension = nullptr;
};

struct Version {
  Head head;
  int major = 0;
  int minor = 0;
};

struct Metadata {
  std::size_t bytes;
  Version version;
  std::uint32_t traits;
};

inline constexpr std::uint32_t joins_command_buffers = 1;
inline constexpr int asks_for_metadata = 1;
inline constexpr int string_attribute = 4;
inline constexpr int execute_stage = 3;
inline constexpr int failed_precondition = 9;

struct Extension {
  std::size_t bytes;
  int kind;
  Extension* next;
  Metadata* metadata;  // only if kind is asks_for_metadata
};

struct ErrorRequest {
  Head head;
  const char* message = nullptr;
  int code = 0;
};

template <class Answer>
struct Query {
  Head head;
  Context* context = nullptr;
  Answer answer = {};
};

struct Api {
  Head head;
  Version version;
  const void* internal;
  Error* (*make_error)(ErrorRequest*);
  const void* unused[3];
  Error* (*stream)(Query<void*>*);
  const void* also_unused[12];
  Error* (*ordinal)(Query<std::int32_t>*);
};

struct Buffer {
  Head head;
  int type;
  void* data;
  std::int64_t rank;
  std::int64_t* sizes;
};

struct Buffers {
  Head head;
  std::int64_t count;
  int* kinds;
  Buffer** items;
};

struct Text {
  const char* start;
  std::size_t length;
};

struct Attributes {
  Head head;
  std::int64_t count;
  int* kinds;
  Text** names;
  void** values;
};

struct Call {
  Head head;
  const Api* api;
  Context* context;
  int stage;
  Buffers inputs;
  Buffers outputs;
  Attributes attributes;
};

}  // namespace shoal::xla
