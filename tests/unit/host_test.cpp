#include "host/capacity.hpp"
#include "host/cpu.hpp"
#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "support.hpp"

namespace clb {
namespace {

constexpr std::uint64_t kGiB = std::uint64_t{1} << 30U;

Capacity capacity_with(const std::string& membership, const std::map<std::string, std::string>& files) {
  const TempFolder mount;
  for (const auto& [name, text] : files) {
    make_folders((mount.path() / name).parent_path());
    write_file(mount.path() / name, text + "\n");
  }
  return within_cgroups({64, 256 * kGiB}, membership, mount.path());
}

}  // namespace

TEST(Capacity, TakesTheTightestLimitOnTheWayDownInCgroupV2) {
  const Capacity capacity = capacity_with("0::/a/b\n", {{"a/cpu.max", "250000 100000"},
                                                        {"a/b/cpu.max", "max 100000"},
                                                        {"a/memory.max", "max"},
                                                        {"a/b/memory.max", "2147483648"}});
  EXPECT_EQ(capacity.cores, 3U);
  EXPECT_EQ(capacity.jobs(kGiB), 2U);
  EXPECT_EQ(capacity.jobs(4 * kGiB), 1U);
}

TEST(Capacity, ReadsCgroupV1AsAContainerSeesIt) {
  const Capacity capacity = capacity_with("4:cpu,cpuacct:/docker/x\n3:memory:/docker/x\n",
                                          {{"cpu,cpuacct/cpu.cfs_quota_us", "400000"},
                                           {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                                           {"memory/memory.limit_in_bytes", "9223372036854771712"}});
  EXPECT_EQ(capacity.jobs(kGiB), 4U);
}

TEST(FallbackCpu, IsTheBestThatTheFeaturesAllow) {
  const auto name_for = [](const Strings& features) {
    return fallback_cpu_name({architecture_named("x86_64"), "", features});
  };
  EXPECT_EQ(name_for(x86_feature_names()), "skylake-avx512");
  EXPECT_EQ(name_for(without(x86_feature_names(), {"avx512bw"})), "haswell");
  EXPECT_EQ(name_for({"sse4.2", "popcnt"}), "nehalem");
  EXPECT_EQ(name_for({}), "x86-64");
  EXPECT_EQ(fallback_cpu_name({architecture_named("sparc64")}), "");
}

}  // namespace clb
