#include "plan/dependencies.hpp"
#include "plan/install_planner.hpp"
#include "support.hpp"

namespace clb {
namespace {

// Offers the packages of some LLVMs, and counts the slow questions.
class FakeLlvmPackages final : public PackageQueries {
 public:
  PackageVersions offers(const Strings& names) override {
    ++questions;
    PackageVersions found;
    for (const auto& name : names) {
      for (const int offered : majors) {
        if (contains(name, std::to_string(offered))) found[name] = "1";
      }
    }
    return found;
  }
  std::optional<std::string> owner_of(const fs::path& /*file*/) override { return std::nullopt; }
  Simulation simulate_removal(const Strings& names) override { return {.removed = names}; }
  Strings unneeded(const Strings& candidates) override { return candidates; }
  Strings automatic(const Strings& /*names*/) override { return {}; }
  std::string install_command(const Strings& names) const override { return "get " + join(names, " "); }

  std::vector<int> majors{13, 14, 15, 16, 18, 19, 21, 22};
  int questions = 0;

 protected:
  Inventory read_inventory() override { return {}; }
};

Strings builds_of(const InstallPlan& plan) {
  Strings names;
  for (const auto* planned : plan.builds()) names.push_back(planned->name);
  return names;
}

class Planning : public testing::Test {
 protected:
  Planning() {
    facts.llvms = [this]() -> const std::vector<Llvm>& { return llvms; };
    facts.has_program = [](const std::string&) { return true; };
    facts.toolchain_cost = [](const PinnedPackages&) { return ChannelCost{}; };
    facts.has_loader = [this] { return has_loader; };
    facts.loader_development = [this] { return loader; };
    facts.find_build = [](const std::string&, const std::string&) { return std::nullopt; };
    facts.known_builds = [](const std::string&) { return std::vector<Manifest>{}; };
    facts.download_cost = facts.toolchain_cost;
  }

  void add_llvm(const char* version, bool has_static = true, bool packaged = true) {
    llvms.push_back({.config = "/x/llvm-config",
                     .version = *Version::parse(version),
                     .has_static = has_static,
                     .has_shared = true,
                     .packaged = packaged});
  }

  InstallPlan plan(const std::string& name = "pocl", const InstallOptions& options = {}) {
    InstallPlanner planner(layout, state, facts, options);
    planner.add_named(catalog, {TypedName::parse(name)});
    return planner.finish("test");
  }

  BuildSpec spec(const InstallOptions& options = {}) { return *plan("pocl", options).components.at(0).spec; }

  Catalog catalog{""};
  InstallLayout layout{.prefix = Prefix("/p"), .vendors = kSystemVendorsFolder};
  State state;
  FakeLlvmPackages packages;
  std::vector<Llvm> llvms;
  std::optional<Version> loader;
  bool has_loader = true;
  HostFacts facts{.distribution = distribution_from("ID=debian\nVERSION_ID=12"),
                  .cpu = {architecture_named("x86_64")},
                  .packages = &packages};
};

}  // namespace

TEST_F(Planning, PicksLlvm19AndSoSpirvWhateverElseIsInstalled) {
  add_llvm("21.1");
  EXPECT_EQ(spec().llvm->major_version, 19);
  EXPECT_EQ(spec({.toolchain = ToolchainMode::host}).llvm->major_version, 19);
  EXPECT_THAT(spec().settings.features, testing::IsSupersetOf({kOurCompiler, kSpirv}));
  EXPECT_THAT(plan().notes, IsEmpty());
  EXPECT_THAT(plan().packages,
              testing::IsSupersetOf({"llvm-19-dev", "clang-19", "ocl-icd-opencl-dev", "binutils"}));
}

TEST_F(Planning, AnotherLlvmBuildsOursWithoutSpirvAndSaysSo) {
  for (const int other : {18, 21}) {
    const BuildSettings settings = spec({.llvm_major = other}).settings;
    EXPECT_THAT(settings.features,
                testing::AllOf(testing::Contains(kOurCompiler), testing::Not(testing::Contains(kSpirv))));
    EXPECT_THAT(settings.extra_sources, IsEmpty());
    EXPECT_THAT(plan("pocl", {.llvm_major = other}).notes, ElementsAre(HasSubstr("takes no SPIR-V")));
  }
}

TEST_F(Planning, ACachedBuildWithoutSpirvServesOnlyWhenItsLlvmIsNamed) {
  const std::string key = spec({.llvm_major = 18}).key.digest();
  facts.find_build = [&](const std::string&, const std::string& wanted) {
    const Manifest manifest{.name = "pocl", .needs = {.architecture = "x86_64"}};
    return wanted == key ? std::optional(ExistingBuild{manifest}) : std::nullopt;
  };
  EXPECT_THAT(builds_of(plan("pocl", {.llvm_major = 18})), IsEmpty());
  EXPECT_THAT(builds_of(plan()), ElementsAre("pocl"));
}

TEST_F(Planning, PrefersAnInstalledLlvmAndLinksItAsItsFilesAllow) {
  add_llvm("19.1");
  add_llvm("15.0", false);
  const InstallPlan older = plan("pocl@6.0", {.vanilla = true});
  EXPECT_EQ(older.components.at(0).spec->link(), LinkMode::shared_llvm);
  EXPECT_THAT(older.run_packages, testing::Contains(HasSubstr("libllvm15")));
}

TEST_F(Planning, TakesAnLlvmThatIsMerelyOnPathOnlyWhenItMayInstallNone) {
  add_llvm("19.1", true, false);
  EXPECT_FALSE(spec().llvm->installed);
  facts.package_restriction = PackageRestriction::user_install;
  EXPECT_TRUE(spec().llvm->installed);
  EXPECT_THAT(plan().packages, IsEmpty());
}

TEST_F(Planning, RefusesAMismatchWithoutAskingThePackageManager) {
  EXPECT_THAT(refusal_of([&] { plan("pocl", {.llvm_major = 22}); }), HasSubstr("needs LLVM 17 to 21"));
  EXPECT_EQ(packages.questions, 0);
}

TEST_F(Planning, NamesAnUntestedReleaseWhereNoTestedOneFits) {
  packages.majors = {22};
  EXPECT_THAT(refusal_of([&] { plan("pocl", {.toolchain = ToolchainMode::host}); }),
              HasSubstr("(untested) fits LLVM 22: clbootstrap install pocl@7.2 --vanilla"));
  EXPECT_THAT(plan("pocl@7.2", {.vanilla = true}).warnings, ElementsAre(HasSubstr("untested")));
}

TEST_F(Planning, BuildsNoReleaseWithoutOurPatchesUnlessAskedTo) {
  for (const Release& release : catalog.find("pocl").releases) {
    const std::string name = "pocl@" + release.version.text();
    EXPECT_THAT(plan(name, {.vanilla = true}).components.at(0).spec->settings.patches, IsEmpty());
    if (name == "pocl@7.1") continue;
    EXPECT_THAT(refusal_of([&] { plan(name); }), HasSubstr("without our patches"));
  }
  packages.majors = {16};
  EXPECT_THAT(refusal_of([&] { plan("pocl", {.toolchain = ToolchainMode::host}); }),
              HasSubstr("needs LLVM 17 to 21"));
}

TEST_F(Planning, TwoReleasesAndIntelsAreThreeRuntimes) {
  facts.glibc = *Version::parse("2.36");
  InstallPlanner planner(layout, state, facts, {});
  planner.add_named(catalog, {TypedName::parse("pocl@6.0"), TypedName::parse("pocl@7.1"), {"intel"}});
  const InstallPlan three = planner.finish("test");
  EXPECT_EQ(three.transition.target.runtimes().size(), 3U);
  EXPECT_THAT(builds_of(three), ElementsAre("pocl"));
}

TEST_F(Planning, TakesThePinnedPackagesWhereNoLlvmFitsOrThePairingIsUnknown) {
  EXPECT_EQ(spec().pinned, nullptr);
  packages.majors = {21};
  add_llvm("18.1.8");
  EXPECT_EQ(spec().toolchain_reason, "this host lacks a complete LLVM 19");
  facts.distribution = distribution_from("ID=ubuntu\nVERSION_ID=26.04");
  ASSERT_NE(spec().pinned, nullptr);
  EXPECT_THAT(plan().packages, ElementsAre("ocl-icd-libopencl1"));
  for (const InstallOptions& for_host :
       std::vector<InstallOptions>{{.llvm_major = 18}, {.link = LinkMode::shared_llvm}, {.vanilla = true}})
    EXPECT_EQ(spec(for_host).pinned, nullptr);
  facts.cpu.architecture = architecture_named("aarch64");
  EXPECT_EQ(spec().pinned, nullptr);
}

TEST_F(Planning, BuildsOursOnBothItsArchitecturesWithNoLinkerAtRunTime) {
  for (const char* name : {"x86_64", "aarch64"}) {
    facts.cpu.architecture = architecture_named(name);
    EXPECT_THAT(plan().notes, testing::Not(testing::Contains(HasSubstr("runs the host's ld"))));
    EXPECT_THAT(plan().run_packages, testing::Not(testing::Contains("binutils")));
    EXPECT_THAT(spec().settings.features, testing::IsSupersetOf({"our-compiler", "kernel-tools", "spirv"}));
  }
}

TEST_F(Planning, OffersUpstreamsAndTheDistributionsOnOtherArchitectures) {
  for (const std::string name : {"ppc64le", "riscv64"}) {
    facts.cpu.architecture = architecture_named(name);
    try {
      plan();
      ADD_FAILURE() << name;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("but this machine is " + name));
      EXPECT_THAT(error.hints, ElementsAre(HasSubstr("pocl --vanilla"), HasSubstr("pocl --from distro")));
    }
    EXPECT_THAT(spec({.vanilla = true}).settings.patches, testing::IsEmpty());
  }
}

TEST_F(Planning, AnLlvmWithoutTheOtherBuildPackagesIsNotEnoughForAUser) {
  add_llvm("19.1.7");
  facts.package_restriction = PackageRestriction::user_install;
  EXPECT_THAT(spec().toolchain_reason, HasSubstr("this host lacks cmake"));
}

TEST_F(Planning, ThePinnedLoaderServesWhereTheHostsIsTooOld) {
  loader = Version::parse("2.2");
  EXPECT_THAT(builds_of(plan("pocl@6.0", {.vanilla = true})), ElementsAre("pocl"));
  EXPECT_THAT(builds_of(plan("pocl@7.1")), ElementsAre("sdk", "pocl"));
}

TEST_F(Planning, ThePinnedLoaderServesWhereNoneCanBeInstalled) {
  add_llvm("19.1.7");
  has_loader = false;
  const std::string key = spec().key.digest();
  EXPECT_THAT(builds_of(plan()), ElementsAre("pocl"));
  facts.package_restriction = PackageRestriction::no_deps;
  EXPECT_THAT(builds_of(plan("pocl", {.cpu = CpuChoice::parse("native")})), ElementsAre("sdk", "pocl"));
  EXPECT_EQ(spec().key.digest(), key);
}

TEST_F(Planning, AUserWhoGetsThePinnedLoaderIsNotToldToInstallAnother) {
  layout.scope = Scope::user;
  facts.package_restriction = PackageRestriction::user_install;
  const std::string package = facts.loader_package()->package;
  EXPECT_THAT(plan().unmet_packages, testing::Contains(package));
  // The runtime is planned before the loader here, as it is when its recipe depends on the SDK.
  InstallPlanner planner(layout, state, facts, {});
  planner.add_named(catalog, {TypedName::parse("pocl"), TypedName::parse("sdk")});
  EXPECT_THAT(planner.finish("test").unmet_packages, testing::Not(testing::Contains(package)));
}

TEST(DependencyOrder, PutsEachAfterWhatItNeedsAndRefusesACircle) {
  EXPECT_THAT(in_dependency_order({{"a", {"c", "installed"}}, {"b", {}}, {"c", {"b"}}}),
              ElementsAre("b", "c", "a"));
  EXPECT_THAT(refusal_of([] {
                in_dependency_order({{"a", {"b"}}, {"b", {"a"}}});
              }),
              HasSubstr("a on b; b on a"));
}

TEST_F(Planning, TheKeyIsTheSameBeforeAndAfterLlvmIsInstalled) {
  const std::string bare = spec().key.digest();
  add_llvm("19.1.7");
  EXPECT_EQ(spec().key.digest(), bare);
}

TEST_F(Planning, EveryOptionThatChangesTheBuildChangesTheKey) {
  std::set<std::string> keys;
  const std::vector<InstallOptions> variants{{},
                                             {.toolchain = ToolchainMode::pinned},
                                             {.llvm_major = 18},
                                             {.link = LinkMode::shared_llvm},
                                             {.cpu = CpuChoice::parse("native")},
                                             {.cpu = CpuChoice::parse("haswell")},
                                             {.vanilla = true},
                                             {.defines = {{"A", "1"}}},
                                             {.compilers = {{"CC", "gcc"}}}};
  for (const auto& options : variants) keys.insert(spec(options).key.digest());
  facts.cpu.features = {"avx2"};
  EXPECT_TRUE(keys.contains(spec().key.digest()));
  keys.insert(spec({.cpu = CpuChoice::parse("native")}).key.digest());
  EXPECT_EQ(keys.size(), variants.size() + 1);
}

}  // namespace clb
