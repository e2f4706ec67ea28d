#include "packages/apt_output.hpp"

#include "support.hpp"

namespace clb {

TEST(AptOutput, OnlyInstalledPackagesOfOurArchitectureMeetANeed) {
  const Inventory inventory = parse_dpkg_inventory(
      "installed\tdpkg\tamd64\t1.21\t\n"
      "config-files\tpocl-opencl-icd\tamd64\t3.1-3\topencl-icd\n"
      "installed\tlibhwloc15\ti386\t2.9\t\n"
      "installed\tnvidia-libopencl1\tamd64\t535\tlibopencl1 (= 3), libopencl-3.0-1\n");
  EXPECT_EQ(inventory.provider_of("ocl-icd-libopencl1 | libopencl1"), "nvidia-libopencl1");
  EXPECT_THAT(inventory.missing({"dpkg", "opencl-icd", "libhwloc15 | other"}),
              ElementsAre("opencl-icd", "libhwloc15"));
}

TEST(AptOutput, AnUpgradeIsNotAnAddition) {
  const Simulation simulation = parse_apt_simulation(
      "Inst libc6 [2.36-9] (2.36-9+deb12u1 Debian:12/stable [amd64])\n"
      "Inst bc (1.07.1-3 Debian:12/stable [amd64])\nConf bc (1.07.1-3)\nRemv hashcat [6.2.6]\n");
  EXPECT_THAT(simulation.added, ElementsAre("bc"));
  EXPECT_THAT(simulation.removed, ElementsAre("hashcat"));
}

TEST(AptOutput, APackageWithNoCandidateIsNotOffered) {
  EXPECT_EQ(parse_apt_policy(
                "a:\n  Installed: (none)\n  Candidate: 1:16.0\n  Version table:\nb:\n  Candidate: (none)\n"),
            (PackageVersions{{"a", "1:16.0"}}));
}

TEST(AptOutput, TheOwnerIsNotTheDiverter) {
  EXPECT_EQ(
      parse_dpkg_owner("diversion by other from: /a\ndiversion by other to: /b\npocl-opencl-icd:amd64: /a\n"),
      "pocl-opencl-icd");
  EXPECT_EQ(parse_dpkg_owner(""), std::nullopt);
}

TEST(AptOutput, TheSourceVersionIsTheOneThatCarriesTheHash) {
  const char* index =
      "Version: 6.0-5\nChecksums-Sha256:\n aaa 1 old.tar.gz\n\nChecksums-Sha256:\n bbb 2 "
      "new.tar.gz\nVersion: 6.0-6\n\n";
  EXPECT_EQ(source_version_with_hash(index, "bbb"), "6.0-6");
  EXPECT_EQ(source_version_with_hash(index, "ccc"), std::nullopt);
}

}  // namespace clb
