#include <csignal>

#include "doctor/checks.hpp"
#include "host/cpu.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

// Fills in the finding and returns true if the failure is of a known kind that has its own fix.
bool recognise_failure(const CheckContext& context, const Driver& driver, const ProbeFailure& failure,
                       Finding& finding) {
  const auto says = [&](const char* text) { return contains(failure.log, text); };
  const bool is_pocl = driver.replaceable();
  const std::string portable = context.target.command + " install pocl --cpu portable";
  if (failure.signal == SIGILL) {
    finding.id = "built-for-another-cpu";
    finding.message =
        fmt::format("{} uses an instruction that this CPU lacks: it dies of SIGILL at the {} stage.",
                    driver.label(), spelling(failure.stage));
    if (is_pocl) finding.fix = portable;
  } else if (says("unknown target CPU")) {
    finding.id = "cpu-unknown-to-llvm";
    finding.message = fmt::format(
        "The LLVM in {} does not know this CPU. The device is listed, but no kernel "
        "builds.",
        driver.label());
    finding.fix = portable;
  } else if (says("Final linking of kernel") || says("cannot link a kernel") ||
             says("linker command failed")) {
    const bool has_linker = find_program("ld").has_value();
    finding.id = "kernel-link-failed";
    finding.culprit = has_linker ? driver.library.string() : "ld";
    finding.message =
        fmt::format("{} links each kernel when it is first run, and {}.", driver.label(),
                    has_linker ? "the linker fails, most often for want of the C library's or the "
                                 "compiler's development files"
                               : "there is no ld");
    Strings packages = context.remedies().kernel_link_packages;
    // Our build needs only the linker, which is the first of these packages.
    if (context.installed_component(driver.library) != nullptr && !packages.empty()) packages.resize(1);
    if (context.target.packages != nullptr && !packages.empty()) {
      const Strings missing = context.target.packages->inventory().missing(packages);
      // On Debian, `ld` only links to the program, which another package holds.
      const std::string holder = package_owning(
          fmt::format("/usr/bin/{}-linux-gnu-ld", detect_cpu().architecture.name), context.target.packages);
      if (!has_linker && !holder.empty()) packages.push_back(holder);
      finding.fix = missing.empty() ? privileged(context.remedies().reinstall + " " + shell_command(packages))
                                    : context.install_command(missing);
    }
  } else if (says("Not enough memory to run on this device") && !path_exists("/sys/devices/system/cpu")) {
    finding.id = "sys-missing";
    finding.culprit = "/sys";
    finding.message = fmt::format("/sys is not mounted, so {} finds no memory and aborts.", driver.label());
    finding.fix = privileged("mount -t sysfs sysfs /sys");
  } else if (is_on_noexec_mount(scratch_folder()) && failure.stage == Stage::run && is_pocl) {
    finding.id = "cache-noexec";
    finding.culprit = scratch_folder();
    finding.message =
        "Every temporary folder, and the home folder, is mounted noexec or cannot be written. " +
        driver.label() + " has nowhere to load its kernels from.";
    finding.fix = privileged(shell_command({"mount", "-o", "remount,exec", scratch_folder()}));
  } else {
    return false;
  }
  return true;
}

}  // namespace

void explain_failure(CheckContext& context, const Driver& driver, const ProbeFailure& failure) {
  Finding finding{
      .culprit = driver.library, .fix = context.reinstall_or_disable_command(driver), .details = failure.log};
  // Repairing its .icd would make every program load the broken driver.
  if (driver.fatal) context.withdraw_repair(driver.source.icd);
  if (recognise_failure(context, driver, failure, finding)) return context.report(finding);

  finding.id = failure.timed_out                 ? "driver-hangs"
               : failure.signal != 0             ? "driver-crashes"
               : failure.stage == Stage::compare ? "driver-wrong-results"
                                                 : "driver-fails";
  ProbeFailure pinned = failure;
  if (driver.fatal) {
    pinned =
        load_library(context.options(), driver.name, !context.rules.is_ocl_icd).failure.value_or(failure);
    context.listing_hangs = context.listing_hangs || failure.timed_out;
    finding.fix = disable_command(driver.source);
    if (driver.replaceable()) finding.repair = context.repair_icd(driver.source.icd, std::nullopt);
  }
  finding.message = fmt::format("{} fails {}.{}", driver.label(), pinned.text(),
                                driver.fatal ? " Programs load every driver, so it stops them all." : "");
  context.report(finding);
}

}  // namespace clb
