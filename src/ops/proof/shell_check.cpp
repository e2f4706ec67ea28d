#include "ops/proof/shell_check.hpp"

#include "icd/vendors.hpp"
#include "ops/environment/variables.hpp"
#include "ops/proof/proof.hpp"

namespace clb {
namespace {

Strings variables_that_matter() {
  Strings names;
  for (const auto& [name, value] : current_environment()) {
    if (name.starts_with("OCL_") || name.starts_with("OPENCL_") || name.starts_with("POCL_") ||
        name == "LD_LIBRARY_PATH" || name == "LD_PRELOAD") {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

void check_in_caller_environment(const Component& component, const Generation& generation,
                                 const InstallLayout& layout, Reporter& reporter) {
  const Strings suspects = variables_that_matter();
  // Programs use any other vendors folder only through `env` and `run`, which override the loader's
  // variables.
  if (suspects.empty() || layout.vendors != kSystemVendorsFolder) return;
  ProbeOptions options{.environment = current_environment()};
  add_what_runtimes_need(options.environment, layout, generation);
  const Enumeration enumeration = enumerate_platforms(options);
  const Platform* platform = platform_of(component, layout, enumeration);
  const auto failure = enumeration.failure ? enumeration.failure
                       : platform == nullptr || platform->devices.empty()
                           ? ProbeFailure{Stage::device, "it is not listed"}
                           : run_kernel(options, *platform, platform->cpu_or_first_device());
  if (!failure) return;
  reporter.warn(
      fmt::format("{} works, but not in this shell's environment, where it fails {}\nThe likely cause is {}; "
                  "`clbootstrap doctor` can tell",
                  component.label(), failure->text(), join(suspects, " or ")));
}

}  // namespace clb
