#include "catalogue.hpp"

std::string_view shoal::test::family() { return SHOAL_TEST_FAMILY; }
