#include "host/distribution.hpp"

#include "support.hpp"

namespace clb {
namespace {

TEST(Derivatives, AreKnownByIdLike) {
  const std::map<std::string, std::string> families{
      {"ID=ubuntu\nID_LIKE=debian", "debian"},
      {"ID=linuxmint\nID_LIKE=\"ubuntu debian\"", "debian"},
      {"ID=elementary\r\nID_LIKE=Ubuntu\r\n", "debian"},
      {"ID=\"rhel\"\nID_LIKE=\"fedora\"", "fedora"},
      {"ID=\"almalinux\"\nID_LIKE=\"rhel centos fedora\"", "fedora"},
      {"ID=\"rocky\"\nID_LIKE='rhel centos fedora'", "fedora"},
      {"ID=\"opensuse-leap\"\nID_LIKE=\"suse opensuse\"", ""},
      {"", ""}};
  for (const auto& [os_release, expected] : families) {
    const auto family = distribution_from(os_release).family;
    EXPECT_EQ(family ? family->name : "", expected) << os_release;
  }
}

}  // namespace
}  // namespace clb
