// How the commands that look at devices choose them, and start the probe.
#pragma once

#include "cli/context.hpp"
#include "ops/named_runtimes.hpp"
#include "verify/loader.hpp"
#include "verify/selection.hpp"

namespace clb {

// The caller's own environment, with the loader pointed at the install if programs would not find it
// otherwise.
Environment environment_for_looking(const Site& site, const Generation& generation);

OptionSpec timeout_option();
// That environment, and --timeout.
ProbeOptions probe_options(Environment environment, const Arguments& arguments);

OptionSpec runtime_option();
bool asks_for_all_runtimes(const Arguments& arguments);
// Nothing without --runtime.
std::optional<NamedRuntime> runtime_from(Context& context, const Arguments& arguments);

// What a command looks at: what programs see, or one runtime alone.
class View {
 public:
  // As --runtime says.
  View(Context& context, const Arguments& arguments)
      : View(context, arguments, runtime_from(context, arguments)) {}
  View(Context& context, const Arguments& arguments, const std::optional<NamedRuntime>& runtime);

  const ProbeOptions& options() const { return alone_ ? alone_->options() : options_; }
  // Whose runtimes must be in view. Empty for one alone.
  const Generation& generation() const { return generation_; }
  bool is_one_runtime() const { return alone_.has_value(); }

 private:
  Generation generation_;
  ProbeOptions options_;
  std::optional<Isolation> alone_;
};

// --runtime, --platform, --device and --timeout, after `others`.
std::vector<OptionSpec> with_device_options(std::vector<OptionSpec> others);
Selection selection_from(const Arguments& arguments);

}  // namespace clb
