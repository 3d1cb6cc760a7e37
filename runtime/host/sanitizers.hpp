// Which sanitizer the library is built with. The host back end's kernels and fibres must take part in it.
#pragma once

#ifdef __has_feature
#define SHOAL_HAS_FEATURE(name) __has_feature(name)
#else
#define SHOAL_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || SHOAL_HAS_FEATURE(address_sanitizer)
#define SHOAL_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>
#endif

#if defined(__SANITIZE_THREAD__) || SHOAL_HAS_FEATURE(thread_sanitizer)
#define SHOAL_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif
