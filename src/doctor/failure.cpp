#include <csignal>

#include "doctor/checks.hpp"
#include "host/cpu.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

// Returns whether the failure is of a kind that has a cure of its own.
bool recognise_failure(const Examination& exam, const Driver& driver, const ProbeFailure& failure,
                       Finding& finding) {
  const auto says = [&](const char* text) { return contains(failure.log, text); };
  const bool is_pocl = driver.replaceable();
  const std::string portable = exam.patient.command + " install pocl --cpu portable";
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
    Strings packages = exam.remedies().kernel_link_packages;
    // Ours needs the linker alone.
    if (exam.own_component(driver.library) != nullptr && !packages.empty()) packages.resize(1);
    if (exam.patient.packages != nullptr && !packages.empty()) {
      const Strings missing = exam.patient.packages->inventory().missing(packages);
      // On Debian, `ld` only links to the program, which another package holds.
      const std::string holder = package_owning(
          fmt::format("/usr/bin/{}-linux-gnu-ld", detect_cpu().architecture.name), exam.patient.packages);
      if (!has_linker && !holder.empty()) packages.push_back(holder);
      finding.fix = missing.empty() ? privileged(exam.remedies().reinstall + " " + shell_command(packages))
                                    : exam.install_command(missing);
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

void explain_failure(Examination& exam, const Driver& driver, const ProbeFailure& failure) {
  Finding finding{
      .culprit = driver.library, .fix = exam.reinstall_or_disable_command(driver), .details = failure.log};
  // Mending its .icd would let it loose on every program.
  if (driver.fatal) exam.withdraw_repair(driver.source.icd);
  if (recognise_failure(exam, driver, failure, finding)) return exam.report(finding);

  finding.id = failure.timed_out                 ? "driver-hangs"
               : failure.signal != 0             ? "driver-crashes"
               : failure.stage == Stage::compare ? "driver-wrong-results"
                                                 : "driver-fails";
  ProbeFailure pinned = failure;
  if (driver.fatal) {
    pinned = load_library(exam.options(), driver.name, !exam.rules.is_ocl_icd).failure.value_or(failure);
    exam.listing_hangs = exam.listing_hangs || failure.timed_out;
    finding.fix = disable_command(driver.source);
    if (driver.replaceable()) finding.repair = exam.repair_icd(driver.source.icd, std::nullopt);
  }
  finding.message = fmt::format("{} fails {}.{}", driver.label(), pinned.text(),
                                driver.fatal ? " Programs load every driver, so it stops them all." : "");
  exam.report(finding);
}

}  // namespace clb
