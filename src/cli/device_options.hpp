// How the commands that look at devices choose them, and start the probe.
#pragma once

#include "cli/context.hpp"
#include "ops/environment/named_runtimes.hpp"
#include "verify/loader.hpp"
#include "verify/selection.hpp"

namespace clb {

// Returns the caller's own environment, with the loader pointed at the install if programs would not find it
// otherwise.
Environment environment_for_probe(const InstallLayout& layout, const Generation& generation);

OptionSpec timeout_option();
// Returns probe options with that environment and the value of --timeout.
ProbeOptions probe_options(Environment environment, const Arguments& arguments);

OptionSpec runtime_option();
bool asks_for_all_runtimes(const Arguments& arguments);
// Returns nothing without --runtime.
std::optional<NamedRuntime> runtime_from(Context& context, const Arguments& arguments);

// How a command runs the probe: on all that programs see, or on one runtime alone.
class ProbeSetup {
 public:
  // This constructor follows --runtime.
  ProbeSetup(Context& context, const Arguments& arguments)
      : ProbeSetup(context, arguments, runtime_from(context, arguments)) {}
  ProbeSetup(Context& context, const Arguments& arguments, const std::optional<NamedRuntime>& runtime);

  const ProbeOptions& options() const { return alone_ ? alone_->options() : options_; }
  // Returns the generation whose runtimes must be listed. It is empty when one runtime is run alone.
  const Generation& generation() const { return generation_; }
  bool is_one_runtime() const { return alone_.has_value(); }

 private:
  Generation generation_;
  ProbeOptions options_;
  std::optional<IsolatedVendors> alone_;
};

// Appends --runtime, --platform, --device and --timeout to `others`.
std::vector<OptionSpec> with_device_options(std::vector<OptionSpec> others);
Selection selection_from(const Arguments& arguments);

}  // namespace clb
