#include "ops/install/folder_checks.hpp"

#include <cstring>

#include "ops/locate/locate.hpp"
#include "ops/locate/permissions.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

void refuse_unsuitable(const fs::path& folder, std::uint64_t bytes, const std::string& forbidden,
                       const char* option) {
  const auto refusal = [&](const std::string& reason) {
    return Error("{} {}", folder.string(), reason).hint("choose another folder with {} DIR", option);
  };
  if (const auto at = folder.string().find_first_of(forbidden); at != std::string::npos) {
    const char letter = folder.string()[at];
    throw refusal(fmt::format("has {} in its path, which a build, a kernel or a search path cannot bear",
                              letter == '\n'   ? "a line break"
                              : letter == '\t' ? "a tab"
                              : letter == ' '  ? "a space"
                              : letter == ','  ? "a comma"
                                               : std::string(1, letter)));
  }
  if (is_on_noexec_mount(folder))
    throw refusal("is on a file system mounted noexec, and programs have to run from it");
  if (const std::uint64_t space = free_space(folder); space < bytes) {
    throw refusal(fmt::format("has too little space: {} is free, and {} is needed", human_size(space),
                              human_size(bytes)));
  }
}

}  // namespace

void refuse_unsuitable_cache(const InstallLayout& layout, std::uint64_t bytes, bool for_toolchain) {
  refuse_untrusted_folder(layout.cache, kCacheRole);
  if (const int write_error = write_errno(layout.cache); write_error != 0) {
    throw Error("cannot write to {}: {}", layout.cache.string(), std::strerror(write_error))
        .hint("choose another folder with --cache-dir DIR");
  }
  // A tool chain's folder is written into its compiler's options, and into lists of folders.
  refuse_unsuitable(layout.cache, bytes,
                    std::string("\n\t\"';\\$#`&|<>()[]{}*?") + (for_toolchain ? " ,:" : ""), "--cache-dir");
  // conda's packages reserve 255 bytes for the path of their prefix.
  constexpr std::size_t kMaxCachePathLength = 180;
  if (for_toolchain && layout.cache.string().size() > kMaxCachePathLength) {
    throw Error("{} is over the limit of {} bytes for the path of a pinned tool chain's cache",
                layout.cache.string(), kMaxCachePathLength)
        .hint("choose another folder with --cache-dir DIR");
  }
}

void refuse_unsuitable_folders(const InstallPlan& plan, const InstallLayout& layout) {
  if (!plan.transition.target.runtimes().empty()) refuse_unreadable_install(layout);
  std::uint64_t cache_bytes = 0;
  std::uint64_t download_bytes = 0;
  std::uint64_t prefix_bytes = 0;
  for (const auto& planned : plan.components) {
    if (planned.needs_build()) {
      cache_bytes += planned.spec->recipe->resources.build_bytes;
      prefix_bytes += planned.spec->recipe->resources.install_bytes;
    } else if (planned.needs_packages()) {
      // The conda client unpacks what it downloads, and we unpack it again.
      download_bytes += planned.download.download_bytes + planned.download.unpacked_bytes;
      prefix_bytes += planned.download.unpacked_bytes;
    } else if (planned.existing && planned.existing->packed) {
      prefix_bytes += planned.existing->manifest.total_size() + fs::file_size(planned.existing->packed->file);
    }
  }
  for (const auto& entry : plan.toolchains)
    cache_bytes += entry.second.cost.download_bytes + entry.second.cost.unpacked_bytes;
  if (cache_bytes + download_bytes > 0)
    refuse_unsuitable_cache(layout, cache_bytes + download_bytes, !plan.toolchains.empty());
  // A kit is found through search paths, where : and ; are separators and the dynamic linker expands $.
  const bool has_kit = !std::ranges::all_of(plan.transition.target.builds(), &Component::is_runtime);
  refuse_unsuitable(layout.prefix.root(), prefix_bytes, has_kit ? "\n\":;$" : "\n\"", "--prefix");
}

}  // namespace clb
