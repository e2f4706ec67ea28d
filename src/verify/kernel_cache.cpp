#include "verify/kernel_cache.hpp"

#include <elf.h>
#include <fcntl.h>

#include "base/error.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"
#include "verify/loader.hpp"

namespace clb {
namespace {

// A linker writes the table of sections last.
bool is_complete_library(const Descriptor& file) {
  const auto header = file.value_at<Elf64_Ehdr>(0);
  return header && (header->e_ident[EI_CLASS] != ELFCLASS64 ||
                    header->e_shoff + std::uint64_t{header->e_shnum} * header->e_shentsize <= file.size());
}

// Bitcode is one word of magic and then blocks, each with its length in its second word.
bool is_complete_bitcode(const Descriptor& file) {
  constexpr std::uint64_t kWord = 4;
  std::uint64_t at = kWord;
  while (const auto words = file.value_at<std::uint32_t>(at + kWord))
    at += (2 + std::uint64_t{*words}) * kWord;
  return at > kWord && at == file.size();
}

bool is_truncated(const fs::path& path) {
  const bool is_library = path.extension() == ".so";
  if (!is_library && path.filename() != "program.bc") return false;
  try {
    const Descriptor file(path, O_RDONLY | O_NONBLOCK);
    return !(is_library ? is_complete_library(file) : is_complete_bitcode(file));
  } catch (const Error&) {
    return false;
  }
}

// One small program takes some 40 KiB, and a library such as clFFT many times that.
constexpr std::size_t kMinCacheSpace = std::size_t{1} << 20U;

// Only a real write shows that a quota is used up.
bool takes_kernels(const fs::path& folder) {
  if (!has_free_space(folder, kMinCacheSpace)) return false;
  if (!is_safe_for_scratch(folder)) return true;
  try {
    const TempFolder trial(folder, "clbootstrap-kernels-");
    const Descriptor file(trial.path() / "room", O_WRONLY | O_CREAT);
    file.write(std::string(kMinCacheSpace, 'k'));
    file.sync();
    return true;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::interrupted) throw;
    return false;
  }
}

// Whether the runtime, with its cache at this place, still tries to keep a kernel there.
bool fills_cache_in(const fs::path& folder, ProbeOptions options, const KnownRuntime& kind,
                    const std::string& library) {
  // Root creates no folder where another user could swap it, so here it can only look at the free space.
  if (!is_safe_for_scratch(folder)) return has_free_space(folder, 1);
  std::optional<TempFolder> cache;
  try {
    cache.emplace(folder, "clbootstrap-kernels-");
  } catch (const Error&) {
    return false;
  }
  const TempFolder elsewhere;
  options.fresh_cache = false;
  options.environment[kind.cache.variable] = cache->path();
  options.environment["TMPDIR"] = elsewhere.path();
  const IsolatedVendors alone(options, {library});
  for (const auto& platform : enumerate_platforms(alone.options()).platforms) {
    if (!platform.devices.empty()) run_kernel(alone.options(), platform, platform.cpu_or_first_device());
  }
  return !list_folder(cache->path()).empty();
}

}  // namespace

// This follows PoCL's rule, which is also that of the XDG specification.
KernelCache KernelCache::of(const KnownRuntime* kind, const Environment& environment) {
  const VariableSetting own = kind != nullptr ? kind->cache : VariableSetting{};
  if (environment.contains(own.variable)) return {environment.at(own.variable), own.variable};
  if (environment.contains("XDG_CACHE_HOME") && !environment.at("XDG_CACHE_HOME").empty())
    return {fs::path(environment.at("XDG_CACHE_HOME")) / own.value, "XDG_CACHE_HOME"};
  if (environment.contains("HOME")) return {fs::path(environment.at("HOME") + "/.cache") / own.value, "HOME"};
  return {fs::path("/tmp") / own.value};
}

int KernelCache::write_error() const {
  return folder.empty() ? ENOENT : write_errno(folder / "kernel");
}

std::vector<fs::path> KernelCache::truncated_files() const {
  constexpr int kMaxFilesChecked = 100'000;
  std::vector<fs::path> files;
  int seen = 0;
  // Programs are filed under the first two letters of their hash. The user may keep other things beside them.
  for (const auto& group : list_folder(folder)) {
    const std::string name = group.filename();
    if (name.size() != 2 ||
        !std::ranges::all_of(name, [](char letter) { return letter >= 'A' && letter <= 'P'; }))
      continue;
    std::error_code error;
    for (fs::recursive_directory_iterator at(group, error);
         !error && at != fs::end(at) && seen < kMaxFilesChecked; at.increment(error), ++seen) {
      if (at.depth() > 0 && is_truncated(at->path())) files.push_back(at->path());
    }
  }
  return files;
}

// To leave nothing in the user's cache, the kernel goes in a folder of our own at the same place. If none can
// be made there, the driver is given the real one, where it can make none either.
ProbeOptions with_user_cache(ProbeOptions options, const KnownRuntime* kind) {
  const KernelCache cache = KernelCache::of(kind, options.environment);
  options.fresh_cache = cache.write_error() == 0 && has_free_space(cache.folder, 1);
  if (options.fresh_cache) options.scratch = nearest_existing(cache.folder);
  return options;
}

std::optional<CacheShortage> cache_shortage(const ProbeOptions& options, const KnownRuntime* kind,
                                            const std::string& library, bool cache_is_optional) {
  if (kind == nullptr || kind->cache.variable.empty()) return std::nullopt;
  const KernelCache cache = KernelCache::of(kind, options.environment);
  if (cache.write_error() != 0) return std::nullopt;
  const fs::path existing = nearest_existing(cache.folder);
  if (takes_kernels(existing)) return std::nullopt;
  const std::uint64_t space = free_space(existing);
  using enum CacheShortage::Effect;
  const auto effect = cache_is_optional                                   ? kernels_are_not_kept
                      : fills_cache_in(existing, options, *kind, library) ? programs_fail
                                                                          : kernels_go_elsewhere;
  return CacheShortage{effect, space == 0               ? "is full"
                               : space < kMinCacheSpace ? "has only " + human_size(space) + " free"
                                                        : "has reached its quota or its limit of files"};
}

}  // namespace clb
