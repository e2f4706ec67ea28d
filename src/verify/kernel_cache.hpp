// Where a runtime keeps this user's kernels, and whether what is there is whole.
#pragma once

#include "recipe/known_runtimes.hpp"
#include "verify/probe.hpp"

namespace clb {

struct KernelCache {
  fs::path folder;
  // It is empty if no variable chose it.
  std::string chosen_by;

  // `kind` may be null.
  static KernelCache of(const KnownRuntime* kind, const Environment& environment);

  // Returns the errno that keeps a runtime from writing there, or 0.
  int write_error() const;
  // Returns the files that a full disk or a crash has truncated. PoCL assumes that any file which exists is
  // complete.
  std::vector<fs::path> truncated_files() const;
};

// Returns options for a run whose kernels go where this user's would.
ProbeOptions with_user_cache(ProbeOptions options, const KnownRuntime* kind);

// A cache that may take our small kernel, but has no room for a real program's.
struct CacheShortage {
  enum class Effect : std::uint8_t { programs_fail, kernels_go_elsewhere, kernels_are_not_kept };
  Effect effect = Effect::programs_fail;
  // A phrase such as "has only 16 KiB free".
  std::string text;
};

// Returns nothing if there is room, or the cache cannot be written at all, or we do not know where it is.
// `cache_is_optional` says whether the build has that feature.
std::optional<CacheShortage> cache_shortage(const ProbeOptions& options, const KnownRuntime* kind,
                                            const std::string& library, bool cache_is_optional);

}  // namespace clb
