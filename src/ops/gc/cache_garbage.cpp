#include "ops/gc/cache_garbage.hpp"

#include <fmt/format.h>

#include "bundle/eviction.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "os/paths.hpp"
#include "os/temp_folder.hpp"
#include "os/trust.hpp"
#include "verify/cached_programs.hpp"

namespace clb {
namespace {

std::vector<fs::path> unneeded_bundles(const fs::path& cache, const State& kept) {
  Strings needed;
  for (const auto& generation : kept.generations) {
    for (const auto& build : generation.builds())
      needed.push_back(fmt::format("{}-{}.tar.zst", build.recipe(), build.cache_key));
  }
  std::vector<fs::path> files = cached_bundles(cache);
  std::erase_if(files, [&](const fs::path& file) {
    return has(needed, file.filename().string()) || is_bundle_locked(file);
  });
  return files;
}

std::vector<fs::path> folders_of_killed_runs(const fs::path& cache, const CachedPrograms& kernels) {
  std::vector<fs::path> parents;
  for (const auto& places :
       {usable_scratch_folders(), list_folder(cache / "work"), kernels.parent_folders()}) {
    for (const auto& place : places) append_new(parents, std::vector{real_path(place)});
  }
  std::vector<fs::path> folders;
  for (const auto& parent : parents) {
    if (is_safe_for_scratch(parent)) append_new(folders, abandoned_temp_folders(parent));
  }
  return folders;
}

}  // namespace

Garbage::Amount Garbage::amount() const {
  Amount all{paths.size()};
  for (const auto& path : paths) all.bytes += disk_usage(path);
  return all;
}

Garbage::Amount Garbage::remove() const {
  Amount gone;
  for (const auto& path : paths) {
    throw_if_interrupted();
    const std::uint64_t bytes = disk_usage(path);
    if (remove_one(path)) gone = {gone.count + 1, gone.bytes + bytes};
  }
  return gone;
}

std::string Garbage::describe(const Amount& amount) const {
  return fmt::format("{} ({})", counted(amount.count, noun), human_size(amount.bytes));
}

std::vector<Garbage> find_cache_garbage(const InstallLayout& layout, const State& kept) {
  const CachedPrograms kernels;
  return {{"bundles", "cached bundle", unneeded_bundles(layout.cache, kept), evict_bundle},
          {"kernel_cache", "kernel cache item", kernels.idle(),
           [kernels](const fs::path& path) { return kernels.remove(path); }},
          {"temporary_folders", "abandoned temporary folder", folders_of_killed_runs(layout.cache, kernels),
           remove_abandoned_temp_folder}};
}

}  // namespace clb
