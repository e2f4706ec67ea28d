#include <sys/vfs.h>
#include <unistd.h>

#include <cstring>

#include "doctor/checks.hpp"
#include "doctor/ownership.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "store/entries.hpp"
#include "verify/kernel_cache.hpp"

namespace clb {
namespace {

// Returns the file system's name, or an empty text for a local one.
std::string network_file_system(const fs::path& folder) {
  static const std::map<std::uint32_t, const char*> names{
      {0x6969, "NFS"},      {0xFF534D42, "CIFS"}, {0xFE534D42, "SMB"},   {0x0BD00BD0, "Lustre"},
      {0x47504653, "GPFS"}, {0x00C36400, "Ceph"}, {0x19830326, "BeeGFS"}};
  struct statfs status {};
  if (statfs(folder.c_str(), &status) != 0) return "";
  const auto found = names.find(static_cast<std::uint32_t>(status.f_type));
  return found == names.end() ? "" : found->second;
}

// Returns a subfolder that we cannot write to, such as one that root made in a run under sudo. A kernel's
// hash decides which subfolder it needs.
fs::path closed_subfolder(const fs::path& cache) {
  for (const auto& path : list_folder(cache)) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored) && write_errno(path) != 0) return path;
  }
  return {};
}

bool has_feature(const CheckContext& context, const Driver& driver, const char* feature) {
  const Component* own = context.installed_component(driver.library);
  const auto manifest =
      own != nullptr ? entry_manifest(context.target.layout->prefix, own->entry) : std::nullopt;
  return manifest && manifest->has_feature(feature);
}

const char* consequence(CacheShortage::Effect effect) {
  using enum CacheShortage::Effect;
  if (effect == programs_fail)
    return "A very small kernel fits, but a program with more will fail to build them.";
  if (effect == kernels_are_not_kept)
    return "Programs work, but may compile their kernels again on every run.";
  return "Kernels go elsewhere for now, but a program that was building one when the room ran out has "
         "failed.";
}

// The command removes each program's whole folder, since PoCL builds its other files from the damaged one.
std::string removal_of_programs(const fs::path& cache, const std::vector<fs::path>& files) {
  Strings command{"rm", "-r"};
  for (const auto& file : files) {
    const Strings parts = split(file.lexically_relative(cache).string(), '/');
    append_new(command, Strings{cache / parts.at(0) / parts.at(1)});
  }
  return shell_command(command);
}

}  // namespace

void check_kernel_cache(CheckContext& context, const Driver& driver,
                        const std::optional<ProbeFailure>& failure) {
  const VariableSetting own = driver.kind != nullptr ? driver.kind->cache : VariableSetting{};
  const KernelCache cache = KernelCache::of(driver.kind, context.environment);
  const fs::path existing = cache.folder.empty() ? cache.folder : nearest_existing(cache.folder);
  const int write_error = cache.write_error();
  // A driver that works without its cache, or whose cache we do not know, needs no closer look.
  if (!failure && own.variable.empty()) return;
  const auto damaged =
      has_feature(context, driver, kSelfMendingCache) ? std::vector<fs::path>{} : cache.truncated_files();
  if (!failure && write_error != 0 && damaged.empty()) return;
  const std::string subject = fmt::format(
      "{} keeps its kernels in {}{}", driver.label(), shell_quote(cache.folder.string()),
      cache.chosen_by.empty() ? "" : ", by " + settings_text({cache.chosen_by}, context.environment));
  Finding finding{
      .culprit = cache.folder.empty() ? cache.chosen_by : cache.folder.string(),
      .fix = fmt::format("export {}={}", own.variable.empty() ? "XDG_CACHE_HOME" : own.variable,
                         shell_quote((scratch_folder() / fmt::format("kernels-{}", geteuid())).string())),
      .details = failure ? failure->log : ""};
  if (failure && write_error != 0) {
    finding.id = "cache-unwritable";
    finding.message =
        fmt::format("{}. That cannot be written ({}), so it {}.", subject, std::strerror(write_error),
                    failure->stage == Stage::device ? "lists no device" : "fails " + failure->text());
  } else if (failure && is_on_noexec_mount(existing)) {
    finding.id = "cache-noexec";
    finding.message = subject + ". That is mounted noexec, and a kernel is a library that has to be loaded.";
  } else if (failure) {
    finding.id = "cache-unusable";
    finding.message =
        fmt::format("{}, where {} is free. It works with a cache elsewhere, but there it fails {}.", subject,
                    human_size(free_space(existing)), failure->text());
  } else if (!damaged.empty()) {
    finding.id = "cache-damaged";
    finding.culprit = damaged.front();
    finding.message =
        fmt::format("{}. {} there is cut short, so the program that it belongs to will fail{}.", subject,
                    damaged.front().lexically_relative(cache.folder).string(),
                    damaged.size() > 1 ? fmt::format("; so are {} more", damaged.size() - 1) : "");
    finding.fix = write_error == 0 ? removal_of_programs(cache.folder, damaged) : finding.fix;
    if (context.blames(finding.culprit)) return;
  } else if (const auto shortage = cache_shortage(context.options(), driver.kind, driver.name,
                                                  has_feature(context, driver, kOptionalCache))) {
    finding.id = "cache-full";
    finding.severity =
        shortage->effect == CacheShortage::Effect::programs_fail ? Severity::error : Severity::warning;
    finding.message = fmt::format("{}. That {}. {}", subject, shortage->text, consequence(shortage->effect));
  } else if (const fs::path closed = closed_subfolder(cache.folder); !closed.empty()) {
    finding.id = "cache-unwritable";
    finding.severity = Severity::warning;
    finding.message = fmt::format("{}. {} there has {}, so some kernels will fail to build.", subject,
                                  closed.filename().string(), mode_and_owner(closed));
    finding.fix = "sudo " + shell_command({"chown", "-R", std::to_string(geteuid()), cache.folder});
  } else if (const std::string kind = network_file_system(existing); !kind.empty()) {
    finding.id = "cache-shared";
    finding.severity = Severity::warning;
    finding.message = fmt::format(
        "{}. That is on {}, where jobs on several machines race for the same files.", subject, kind);
  } else {
    return;
  }
  context.report(finding);
}

}  // namespace clb
