// Each parser, wrapped so that it can be given any bytes. A wrapper says whether the parser accepted them.
// If the parser breaks one of its promises, or fails with anything but a refusal, an exception escapes.
#pragma once

#include <string_view>

namespace shoal::fuzz {

bool problem(std::string_view bytes);
bool manifest(std::string_view bytes);
bool npy(std::string_view bytes);
bool mtx(std::string_view bytes);
bool entry(std::string_view bytes);
bool tuning(std::string_view bytes);

}  // namespace shoal::fuzz
