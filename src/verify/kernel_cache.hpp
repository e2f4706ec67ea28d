// Where a runtime keeps this user's kernels, and whether what is there is whole.
#pragma once

#include "bundle/manifest.hpp"
#include "recipe/known_runtimes.hpp"
#include "verify/probe.hpp"

namespace clb {

struct KernelCache {
  fs::path folder;
  // Empty if no variable chose it.
  std::string chosen_by;

  // `kind` may be null.
  static KernelCache of(const KnownRuntime* kind, const Environment& environment);

  // The errno that keeps a runtime from writing there, or 0.
  int obstacle() const;
  // What a full disk or a crash leaves. PoCL takes a file's presence for its being whole.
  std::vector<fs::path> files_cut_short() const;
};

// Options for a run whose kernels go where this user's would.
ProbeOptions at_users_cache(ProbeOptions options, const KnownRuntime* kind);

// A cache that may take our small kernel, but has no room for a real program's.
struct CacheShortage {
  // Otherwise the runtime keeps its kernels elsewhere for now.
  bool stops_programs = false;
  // "has only 16 KiB free"
  std::string text;
};

// Nothing if there is room, or the cache cannot be written at all, or we do not know where it is.
std::optional<CacheShortage> cache_shortage(const ProbeOptions& options, const KnownRuntime* kind,
                                            const std::string& library);

// Whether the build notices a cached file that is cut short, and makes it again.
bool mends_its_cache(const Manifest& manifest);

}  // namespace clb
