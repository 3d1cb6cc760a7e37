#pragma once

#include <nanobind/nanobind.h>

/// Adds shoal::large, for one process, to the module.
void bind_large(nanobind::module_& core);
