#include "ops/session/sudo.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "ops/locate/gather_facts.hpp"
#include "ops/locate/locate.hpp"
#include "ops/switch/executor.hpp"
#include "os/interrupt.hpp"
#include "os/process.hpp"

namespace clb {
namespace {

bool can_ask_for_password() {
  try {
    const Descriptor terminal("/dev/tty", O_RDWR);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Error missing_privilege(const InstallLayout& layout, const std::string& reason) {
  return Error("changing {} and {} needs root, but {}", layout.prefix.root().string(),
               layout.vendors.string(), reason)
      .hint(
          "run this again from a terminal where sudo works, or as root; a finished build is kept, and not "
          "repeated")
      .hint("or install into your home folder, with --user");
}

}  // namespace

std::string perform_through_sudo(const StepRequest& request, const Strings& options, Reporter& reporter) {
  const auto sudo = find_program("sudo");
  if (!sudo) throw missing_privilege(request.layout, "sudo is not installed");
  Strings argv{*sudo};
  if (!can_ask_for_password())
    argv.emplace_back(variable("SUDO_ASKPASS") ? "--askpass" : "--non-interactive");
  argv.insert(argv.end(), {"--", executable_path(), kPrivilegedCommand, "--json"});
  argv.insert(argv.end(), options.begin(), options.end());
  argv.push_back(step_text(request));
  const ProcessResult outcome = run({.argv = argv, .supervision = Supervision::foreground});

  const Json reply = Json::parse(outcome.output, nullptr, false);
  if (!reply.is_object()) {
    if (outcome.exit_code != 1)
      reporter.record_change("A step was cut off. The next run will finish or undo it.");
    throw_if_interrupted();
    if (outcome.exit_code == 1) throw missing_privilege(request.layout, "sudo refused");
    throw Error("the step that runs as root {}", outcome.status_text());
  }
  for (const auto& change : reply.value("changes", Strings{})) reporter.record_change(change);
  for (const auto& warning : reply.value("warnings", Strings{})) reporter.warn(warning);
  if (outcome.succeeded()) return reply.at("fingerprint");
  const Json failure = reply.value("error", Json::object());
  Error error("{}", failure.value("message", "the step that runs as root failed"));
  error.hints = failure.value("hints", Strings{});
  throw std::move(error)
      .quoting(failure.value("details", ""))
      .of_kind(outcome.exit_code == static_cast<int>(ErrorKind::interrupted) ? ErrorKind::interrupted
                                                                             : ErrorKind::failure);
}

std::string perform_privileged(const std::string& request_text, Reporter& reporter) {
  const StepRequest request = parse_step(request_text);
  refuse_untrusted_install(request.layout);
  refuse_unwritable_install(request.layout);
  const auto packages = host_package_manager(request.offline, reporter);
  return Executor(request.layout, packages.get(), reporter).perform(request.step, request.fingerprint);
}

}  // namespace clb
