// The numerical tests speak in the references' terms.
#pragma once

#include "reference.hpp"

namespace shoal::test {

using namespace reference;
using reference::to_text;

}  // namespace shoal::test
