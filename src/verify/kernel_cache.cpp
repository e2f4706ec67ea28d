#include "verify/kernel_cache.hpp"

#include <elf.h>
#include <fcntl.h>

#include "base/error.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// A linker writes the table of sections last.
bool is_whole_library(const Descriptor& file) {
  const auto header = file.value_at<Elf64_Ehdr>(0);
  return header && (header->e_ident[EI_CLASS] != ELFCLASS64 ||
                    header->e_shoff + std::uint64_t{header->e_shnum} * header->e_shentsize <= file.size());
}

// After a word of magic come blocks, each with its length in its second word.
bool is_whole_bitcode(const Descriptor& file) {
  constexpr std::uint64_t kWord = 4;
  std::uint64_t at = kWord;
  while (const auto words = file.value_at<std::uint32_t>(at + kWord))
    at += (2 + std::uint64_t{*words}) * kWord;
  return at > kWord && at == file.size();
}

bool is_cut_short(const fs::path& path) {
  const bool is_library = path.extension() == ".so";
  if (!is_library && path.filename() != "program.bc") return false;
  try {
    const Descriptor file(path, O_RDONLY | O_NONBLOCK);
    return !(is_library ? is_whole_library(file) : is_whole_bitcode(file));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

// By PoCL's rule, which is also the XDG one.
KernelCache KernelCache::of(const KnownRuntime* kind, const Environment& environment) {
  const VariableSetting own = kind != nullptr ? kind->cache : VariableSetting{};
  if (environment.contains(own.variable)) return {environment.at(own.variable), own.variable};
  if (environment.contains("XDG_CACHE_HOME") && !environment.at("XDG_CACHE_HOME").empty())
    return {fs::path(environment.at("XDG_CACHE_HOME")) / own.value, "XDG_CACHE_HOME"};
  if (environment.contains("HOME")) return {fs::path(environment.at("HOME") + "/.cache") / own.value, "HOME"};
  return {fs::path("/tmp") / own.value};
}

int KernelCache::obstacle() const {
  return folder.empty() ? ENOENT : write_obstacle(folder / "kernel");
}

std::vector<fs::path> KernelCache::files_cut_short() const {
  constexpr int kMostLookedAt = 100'000;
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
         !error && at != fs::end(at) && seen < kMostLookedAt; at.increment(error), ++seen) {
      if (at.depth() > 0 && is_cut_short(at->path())) files.push_back(at->path());
    }
  }
  return files;
}

// To leave nothing in the user's cache, the kernel goes in a folder of our own at the same place. If none can
// be made there, the driver is given the real one, where it can make none either.
ProbeOptions at_users_cache(ProbeOptions options, const KnownRuntime* kind) {
  const KernelCache cache = KernelCache::of(kind, options.environment);
  options.fresh_cache = cache.obstacle() == 0 && has_room(cache.folder, 1);
  if (options.fresh_cache) options.scratch = nearest_existing(cache.folder);
  return options;
}

bool mends_its_cache(const Manifest& manifest) {
  return manifest.has_feature(kSelfMendingCache);
}

}  // namespace clb
