#include "cli/kernel_tools.hpp"

#include "base/error.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

const Strings kKindsOfCheck{"memory", "races", "barriers", "uninitialised", "same-writes", "all"};

std::string checks_from(const Arguments& arguments) {
  Strings kinds;
  for (const auto& word : split(join(arguments.all("--sanitize"), ","), ',')) {
    const std::string kind = replace_all(lowercase(trim(word)), "uninitialized", "uninitialised");
    if (!has(kKindsOfCheck, kind))
      throw Error("--sanitize takes {}, not \"{}\"", join(kKindsOfCheck, ", "), word)
          .of_kind(ErrorKind::usage);
    if (!has(kinds, kind)) kinds.push_back(kind);
  }
  return join(kinds, ",");
}

bool has_the_tools(const std::optional<Manifest>& manifest) {
  return manifest && manifest->has_feature(kKernelTools);
}

// Any other runtime would ignore the tools, and the run would look clean.
void refuse_other_runtimes(Context& context, const EnvironmentOptions& env_options,
                           const std::string& option) {
  const auto lacking = [&](const std::string& runtime) {
    return Error("{} needs our build of PoCL 7.1, and {}", option, runtime);
  };
  if (env_options.runtime) {
    if (has_the_tools(env_options.runtime->manifest)) return;
    throw lacking(env_options.runtime->description() + " is another")
        .hint("{} install pocl", context.tool_command());
  }
  const Prefix& prefix = context.layout().prefix;
  Strings ours;
  Strings others;
  for (const auto& component : prefix.read_state().active().runtimes()) {
    const bool is_ours = component.is_in_store() && has_the_tools(entry_manifest(prefix, component.entry));
    (is_ours ? ours : others).push_back(is_ours ? component.name : component.label());
  }
  if (ours.empty()) {
    throw lacking(others.empty() ? "no runtime of ours is installed" : listing(others) + " cannot do that")
        .hint("{} install pocl", context.tool_command());
  }
  if (!others.empty())
    throw lacking("the program could also pick " + listing(others)).hint("add --runtime {}", ours.front());
}

}  // namespace

std::vector<OptionSpec> with_kernel_tool_options(std::vector<OptionSpec> others) {
  others.push_back({.spellings = "--sanitize",
                    .help = "Check each kernel; =KINDS picks among memory, races, barriers and uninitialised",
                    .repeatable = true,
                    .implied_value = "all"});
  others.push_back({"--sanitize-log", "FILE", "Also add each finding to this file, as a line of JSON"});
  others.push_back({"--debug", "", "Build kernels for stepping in gdb"});
  others.push_back({"--profile", "", "Name kernels for perf, and print their times at exit"});
  return others;
}

EnvironmentChanges kernel_tool_variables(Context& context, const Arguments& arguments,
                                         const EnvironmentOptions& env_options) {
  if (arguments.flag("--sanitize-log") && !arguments.flag("--sanitize"))
    throw Error("--sanitize-log needs --sanitize").of_kind(ErrorKind::usage);
  EnvironmentChanges changes;
  if (arguments.flag("--sanitize")) changes["POCL_SANITIZE"] = checks_from(arguments);
  if (arguments.flag("--sanitize-log"))
    changes[kSanitizerLogVariable] = fs::absolute(arguments.text("--sanitize-log")).string();
  if (arguments.flag("--debug")) changes["POCL_DEBUG_KERNELS"] = "1";
  if (arguments.flag("--profile")) changes["POCL_PROFILE_KERNELS"] = "1";
  for (const char* option : {"--sanitize", "--debug", "--profile"}) {
    if (!arguments.flag(option)) continue;
    if (env_options.with_system)
      throw Error("{} does not go with --with-system: the program could pick a runtime that ignores it",
                  option)
          .of_kind(ErrorKind::usage);
    refuse_other_runtimes(context, env_options, option);
  }
  return changes;
}

}  // namespace clb
