// Peer access, against the table of a fake driver.
#include <doctest/doctest.h>

#include "device.hpp"
#include "errors.hpp"
#include "rig.hpp"
#include "support.hpp"

namespace shoal::test {
namespace {

// A word for each member, with the first letter of its route to each.
std::string routes_of(const Group& group) {
  const std::size_t size = group.devices().size();
  std::string words;
  for (std::size_t from = 0; from < size; ++from) {
    if (from > 0) words += ',';
    for (std::size_t to = 0; to < size; ++to) words += "sph"[static_cast<int>(group.route(from, to))];
  }
  return words;
}

std::string drivers_table() { return reinterpret_cast<const char* (*)()>(driver_entry("fake_peers"))(); }

}  // namespace

TEST_CASE("peer access is turned on, each way, where the driver allows it" * doctest::skip(on_gpu())) {
  if (rerun_alone("FAKE_CUDA_PEERS=nynn,anny,nnny,nfyn " + with_fake_driver())) return;
  CHECK(routes_of(Group({.devices = {Device::cuda(3), Device::cuda(1)}})) == "sh,ps");
  CHECK(drivers_table() == "nynn,anna,nnny,nfyn");

  const Group all;
  CHECK(all.devices().size() == 4);
  CHECK(all.devices().back().ordinal() == 3);
  CHECK(routes_of(all) == "sphh,pshp,hhsp,hhps");
  CHECK(drivers_table() == "nann,anna,nnna,nfan");
}

TEST_CASE("an unknown GPU is refused, and one whose peer access fails is named" * doctest::skip(on_gpu())) {
  if (rerun_alone("FAKE_CUDA_PEERS=ny,en " + with_fake_driver())) return;
  check_refused({"no GPU 2", "shows 2"}, [] {
    return Group({.devices = {Device::cuda(0), Device::cuda(2)}});
  });
  check_error(Error::Kind::device, {"member 0 (cuda:1)", "peer access"}, [] {
    return Group({.devices = {Device::cuda(1), Device::cuda(0)}});
  });
}

TEST_CASE("a device that is listed twice reaches itself") {
  CHECK(routes_of(Group({.devices = {device(), device()}})) == "ss,ss");
}

TEST_CASE("with no GPU, a group says what is missing" * doctest::skip(on_gpu())) {
  if (rerun_alone("CUDA_VISIBLE_DEVICES=-1")) return;
  check_error(Error::Kind::unavailable, {"driver"}, [] { return Group(); });
}

}  // namespace shoal::test
