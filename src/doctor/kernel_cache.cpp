#include <sys/vfs.h>
#include <unistd.h>

#include <cstring>

#include "doctor/checks.hpp"
#include "doctor/ownership.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

struct KernelCache {
  fs::path folder;
  // Empty if no variable chose it.
  std::string chosen_by;

  int obstacle() const { return folder.empty() ? ENOENT : write_obstacle(folder / "kernel"); }
};

VariableSetting cache_setting(const Driver& driver) {
  return driver.kind != nullptr ? driver.kind->cache : VariableSetting{};
}

// By PoCL's rule, which is also the XDG one.
KernelCache users_cache(const Environment& environment, const Driver& driver) {
  const VariableSetting own = cache_setting(driver);
  if (environment.contains(own.variable)) return {environment.at(own.variable), own.variable};
  if (environment.contains("XDG_CACHE_HOME") && !environment.at("XDG_CACHE_HOME").empty())
    return {fs::path(environment.at("XDG_CACHE_HOME")) / own.value, "XDG_CACHE_HOME"};
  if (environment.contains("HOME")) return {fs::path(environment.at("HOME") + "/.cache") / own.value, "HOME"};
  return {fs::path("/tmp") / own.value};
}

// Empty for a local one.
std::string network_file_system(const fs::path& folder) {
  static const std::map<std::uint32_t, const char*> names{
      {0x6969, "NFS"},      {0xFF534D42, "CIFS"}, {0xFE534D42, "SMB"},   {0x0BD00BD0, "Lustre"},
      {0x47504653, "GPFS"}, {0x00C36400, "Ceph"}, {0x19830326, "BeeGFS"}};
  struct statfs status {};
  if (statfs(folder.c_str(), &status) != 0) return "";
  const auto found = names.find(static_cast<std::uint32_t>(status.f_type));
  return found == names.end() ? "" : found->second;
}

// Such as one that root made, in a run under sudo. Each kernel goes in the one that its hash picks.
fs::path closed_subfolder(const fs::path& cache) {
  for (const auto& path : list_folder(cache)) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored) && write_obstacle(path) != 0) return path;
  }
  return {};
}

// What a full disk or a crash leaves. PoCL takes a file's presence for its being whole.
fs::path empty_kernel_file(const fs::path& cache) {
  constexpr int kMostLookedAt = 5000;
  std::error_code error;
  fs::recursive_directory_iterator at(cache, error);
  for (int seen = 0; !error && at != fs::end(at) && seen < kMostLookedAt; at.increment(error), ++seen) {
    const fs::path& file = at->path();
    const bool is_final = file.filename() == "program.bc" || (file.extension() == ".so" && at.depth() > 1);
    if (std::error_code gone; is_final && fs::file_size(file, gone) == 0) return file;
  }
  return {};
}

}  // namespace

// To leave nothing in the user's cache, the kernel goes in a folder of our own at the same place. If none can
// be made there, the driver is given the real one, where it can make none either.
ProbeOptions at_users_cache(const Examination& exam, const Driver& driver) {
  const KernelCache cache = users_cache(exam.environment, driver);
  ProbeOptions options = exam.options();
  options.fresh_cache = cache.obstacle() == 0 && free_space(cache.folder) > 0;
  if (options.fresh_cache) options.scratch = nearest_existing(cache.folder);
  return options;
}

void check_kernel_cache(Examination& exam, const Driver& driver, const std::optional<ProbeFailure>& failure) {
  const VariableSetting own = cache_setting(driver);
  const KernelCache cache = users_cache(exam.environment, driver);
  const fs::path existing = cache.folder.empty() ? cache.folder : nearest_existing(cache.folder);
  const int obstacle = cache.obstacle();
  // A driver that works without its cache, or whose cache we do not know, needs no closer look.
  if (!failure && (own.variable.empty() || obstacle != 0)) return;
  const std::string subject = fmt::format(
      "{} keeps its kernels in {}{}", driver.label(), shell_quote(cache.folder.string()),
      cache.chosen_by.empty() ? "" : ", by " + settings_text({cache.chosen_by}, exam.environment));
  Finding finding{
      .culprit = cache.folder.empty() ? cache.chosen_by : cache.folder.string(),
      .fix = fmt::format("export {}={}", own.variable.empty() ? "XDG_CACHE_HOME" : own.variable,
                         shell_quote((scratch_folder() / fmt::format("kernels-{}", geteuid())).string())),
      .details = failure ? failure->log : ""};
  if (failure && obstacle != 0) {
    finding.id = "cache-unwritable";
    finding.message =
        fmt::format("{}. That cannot be written ({}), so it {}.", subject, std::strerror(obstacle),
                    failure->stage == "device" ? "lists no device" : "fails " + failure->text());
  } else if (failure && is_on_noexec_mount(existing)) {
    finding.id = "cache-noexec";
    finding.message = subject + ". That is mounted noexec, and a kernel is a library that has to be loaded.";
  } else if (failure) {
    finding.id = "cache-unusable";
    finding.message =
        fmt::format("{}, where {} is free. It works with a cache elsewhere, but there it fails {}.", subject,
                    human_size(free_space(existing)), failure->text());
  } else if (const fs::path closed = closed_subfolder(cache.folder); !closed.empty()) {
    finding.id = "cache-unwritable";
    finding.severity = Severity::warning;
    finding.message = fmt::format("{}. {} there has {}, so some kernels will fail to build.", subject,
                                  closed.filename().string(), mode_and_owner(closed));
    finding.fix = "sudo " + shell_command({"chown", "-R", std::to_string(geteuid()), cache.folder});
  } else if (const fs::path empty = empty_kernel_file(cache.folder); !empty.empty()) {
    finding.id = "cache-damaged";
    finding.severity = Severity::warning;
    finding.culprit = empty;
    finding.message = fmt::format("{}. {} there is empty, so the program that it belongs to will fail.",
                                  subject, empty.lexically_relative(cache.folder).string());
    finding.fix = shell_command({"rm", empty});
  } else if (const std::string kind = network_file_system(existing); !kind.empty()) {
    finding.id = "cache-shared";
    finding.severity = Severity::warning;
    finding.message = fmt::format(
        "{}. That is on {}, where jobs on several machines race for the same files.", subject, kind);
  } else {
    return;
  }
  exam.report(finding);
}

}  // namespace clb
