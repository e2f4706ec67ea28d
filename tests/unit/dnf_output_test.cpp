// dnf 5's replies are laid out as its source prints them (libdnf5-cli/output/transaction_table.cpp).
#include "packages/dnf_output.hpp"

#include "support.hpp"

namespace clb {
namespace {

TEST(DnfOutput, ReadsTheTableOfDnf5) {
  const auto transaction =
      parse_dnf_transaction(R"(Package                  Arch    Version          Repository      Size
Upgrading:                                                            
 libgcc                  aarch64 15.2.1-4.fc43    updates    222.2 KiB
   replacing libgcc      aarch64 15.2.1-2.fc43    <unknown>  222.2 KiB
Downgrading:                                                          
 zlib-ng                 aarch64 2.2.4-1.fc43     fedora     130.0 KiB
   replacing zlib-ng     aarch64 2.2.5-1.fc43     updates    131.0 KiB
Installing:                                                           
 llvm18-devel            aarch64 18.1.8-6.fc4     fedora      24.2 MiB
   replacing llvm18-old  noarch  1-1.fc42         fedora       0.0   B
Installing dependencies:                                              
 opencl-headers          noarch  3.0-32.20241     fedora     718.1 KiB
 libedit                 armv7hl 3.1-56.fc43      fedora     240.1 KiB

Transaction Summary:
 Installing:         3 packages
 Upgrading:          1 package
 Replacing:          3 packages
 Downgrading:        1 package

)",
                            "aarch64");
  ASSERT_TRUE(transaction);
  EXPECT_THAT(transaction->added, ElementsAre("llvm18-devel", "opencl-headers", "libedit.armv7hl"));
  EXPECT_THAT(transaction->removed, ElementsAre("llvm18-old"));
  EXPECT_THAT(transaction->downgraded, ElementsAre("zlib-ng"));
}

TEST(DnfOutput, ReadsWrappedRowsOfDnf4AndIgnoresWhatItSkips) {
  const auto transaction = parse_dnf_transaction(R"(Dependencies resolved.
================================================================================
 Package          Arch        Version              Repository              Size
================================================================================
Installing:
 OpenCL-ICD-Loader-devel
                  x86_64      3.0.6-1.fc43         fedora                 6.0 k
     replacing  old.loader.x86_64 1-1.fc42
 pocl             x86_64      7.0-5.fc43           a-repository-with-a-long-name
                                                                           12 M
Removing dependent packages:
 hashcat          x86_64      6.2.6-1.fc43         @fedora                 80 M
Skipping packages with broken dependencies:
 pocl             x86_64      7.1-1.fc43           updates                 12 M

Transaction Summary
================================================================================
Install  2 Packages
)",
                                                 "x86_64");
  ASSERT_TRUE(transaction);
  EXPECT_THAT(transaction->added, ElementsAre("OpenCL-ICD-Loader-devel", "pocl"));
  EXPECT_THAT(transaction->removed, ElementsAre("old.loader", "hashcat"));
}

TEST(DnfOutput, ATableCutShortIsNoTransaction) {
  EXPECT_FALSE(parse_dnf_transaction("", "x86_64"));
  EXPECT_FALSE(parse_dnf_transaction("Installing:\n pocl x86_64 7.0-5 fedora 12 M\n hwloc\n", "x86_64"));
}

TEST(DnfOutput, KeepsArchitecturesApartAndMatchesVersionedProvides) {
  const Inventory inventory = inventory_of(
      parse_rpm_packages("package: gpg-pubkey (none) 31645531-66b6dccf\ngpg(Fedora)\n"
                         "package: llvm18-devel x86_64 18.1.8-6.fc43\nllvm-devel(major) = 18\n\n"
                         "package: ocl-icd i686 2.3.4-1.fc43\nocl-icd = 2.3.4-1.fc43\nlibOpenCL.so.1\n",
                         "x86_64"));
  EXPECT_EQ(inventory.versions,
            (PackageVersions{{"llvm18-devel", "18.1.8-6.fc43"}, {"ocl-icd.i686", "2.3.4-1.fc43"}}));
  EXPECT_THAT(
      inventory.missing({"llvm-devel(major) = 18", "llvm-devel(major) = 1", "llvm-devel(major)", "ocl-icd"}),
      ElementsAre("llvm-devel(major) = 1", "ocl-icd"));
}

TEST(DnfOutput, KnowsTheReasonsOfBothVersions) {
  EXPECT_THAT(parse_dnf_dependencies("reason: a noarch dependency\nreason: b noarch weak-dependency\n"
                                     "reason: c noarch user\nreason: d noarch Dependency\n"
                                     "reason: e noarch Weak Dependency\nreason: f noarch External User\n",
                                     "x86_64"),
              ElementsAre("a", "b", "d", "e"));
}

TEST(DnfOutput, AComplaintIsNotBuriedUnderTheListOfPackages) {
  std::string output =
      "  Installing : a-1.x86_64   1/2\n[2/2] Installing b-0:1 100% | 1.0 MiB/s\nno space\n"
      "error: %prein(b-1.x86_64) scriptlet failed\n";
  for (int row = 0; row < 40; ++row) output += "package\n";
  const std::string words = dnf_error_excerpt(output + "Error: Transaction failed\n");
  EXPECT_THAT(words, testing::StartsWith("no space\nerror: %prein"));
  EXPECT_THAT(words, testing::EndsWith("package\n...\nError: Transaction failed"));
}

TEST(DnfOutput, ReadsWhatARemovalWouldBreak) {
  const auto broken = parse_rpm_refusal(
      "error: Failed dependencies:\n"
      "\tlibhwloc.so.15()(64bit) is needed by (installed) open-mpi-2:5.0.8-1.fc43.x86_64\n"
      "\t(pkgconfig(a) or pkgconfig(b)) is needed by (installed) wine-core-10.0-1.fc43.i686\n",
      "x86_64");
  ASSERT_EQ(broken.size(), 2U);
  EXPECT_EQ(broken[0].dependant, "open-mpi");
  EXPECT_THAT(broken[0].capabilities, ElementsAre("libhwloc.so.15()(64bit)"));
  EXPECT_EQ(broken[1].dependant, "wine-core.i686");
  EXPECT_THAT(broken[1].capabilities, ElementsAre("pkgconfig(a)", "or", "pkgconfig(b)"));
}

}  // namespace
}  // namespace clb
