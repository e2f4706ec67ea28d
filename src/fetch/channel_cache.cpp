#include "fetch/channel_cache.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "fetch/channel.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/temp_folder.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

// This file is written last. It holds the folder's path, which the unpacked files embed too, so that a moved
// cache is noticed.
constexpr const char* kCompleteMark = "complete";

// Packages hold group-writable files, so root can trust them only inside a private folder.
void make_private_folder(const fs::path& folder) {
  fs::remove_all(folder);
  make_folders(folder);
  fs::permissions(folder, fs::perms::owner_all);
}

bool has_size(const fs::path& file, std::uint64_t size) {
  std::error_code absent;
  return fs::file_size(file, absent) == size;
}

}  // namespace

ChannelCache::ChannelCache(const fs::path& cache) : folder_(cache / "toolchains") {
  refuse_untrusted_folder(cache, kCacheRole, {folder_});
}

bool ChannelCache::exists_in(const fs::path& cache) {
  return path_exists(cache / "toolchains");
}

fs::path ChannelCache::home_of(const PinnedPackages& pinned) const {
  return folder_ / "unpacked" / (pinned.name + "-" + pinned.digest().substr(0, 12));
}

bool ChannelCache::is_unpacked(const PinnedPackages& pinned) const {
  return try_read_file(home_of(pinned) / kCompleteMark) == home_of(pinned).string();
}

std::vector<fs::path> ChannelCache::work_folders() const {
  std::vector<fs::path> folders = list_folder(folder_);
  std::erase_if(folders, [](const fs::path& folder) {
    return !folder.filename().string().starts_with(kWorkFolderPrefix);
  });
  return folders;
}

void ChannelCache::remove_work_folders() const {
  for (const auto& folder : work_folders()) fs::remove_all(folder);
}

std::uint64_t ChannelCache::client_cost(const PinnedPackages& pinned) const {
  const auto client = pinned_client(pinned.architecture);
  return client && !find_channel_client() && !has_size(downloads() / client->file, client->size)
             ? client->size
             : 0;
}

ChannelCost ChannelCache::download_cost(const PinnedPackages& pinned) const {
  ChannelCost cost{.unpacked_bytes = pinned.unpacked_bytes};
  for (const auto& package : pinned.packages) {
    if (has_size(file_of(package), package.size)) continue;
    ++cost.packages;
    cost.download_bytes += package.size;
  }
  if (cost.packages > 0) cost.download_bytes += client_cost(pinned);
  return cost;
}

ChannelCost ChannelCache::cost_of(const PinnedPackages& pinned) const {
  if (is_unpacked(pinned)) return {};
  ChannelCost cost = download_cost(pinned);
  // Even with nothing to download, the client is needed for unpacking.
  if (cost.packages == 0) cost.download_bytes = client_cost(pinned);
  return cost;
}

// Deletes downloads that have the wrong hash, and returns the packages that are then missing.
std::vector<PinnedPackage> ChannelCache::drop_damaged(const PinnedPackages& pinned,
                                                      Reporter& reporter) const {
  std::vector<PinnedPackage> missing;
  for (const auto& package : pinned.packages) {
    const fs::path file = file_of(package);
    if (path_exists(file) && sha256_of_file(file) != package.sha256) {
      reporter.warn(fmt::format("{} does not have the pinned SHA-256", file.string()));
      fs::remove(file);
    }
    if (!path_exists(file)) missing.push_back(package);
  }
  return missing;
}

void ChannelCache::download(const PinnedPackages& pinned, const FetchPolicy& policy,
                            const std::string& online_command, Reporter& reporter) const {
  make_folders(downloads());
  keep_arrived_packages(pinned.packages, incoming(), downloads());  // by a run that was killed
  fs::remove_all(incoming());
  const std::vector<PinnedPackage> missing = drop_damaged(pinned, reporter);
  if (missing.empty()) return;
  if (policy.offline) {
    throw Error("the cache lacks {} of {}, and --offline forbids fetching",
                counted(missing.size(), "package"), pinned.name)
        .hint("while online: {}", online_command);
  }
  const ChannelClient client(downloads(), pinned.architecture, policy, reporter);
  reporter.step(fmt::format("Fetching {} from {} ({})", counted(missing.size(), "package"), kChannel,
                            human_size(download_cost(pinned).download_bytes)));
  make_private_folder(incoming());
  try {
    client.download(missing, downloads(), incoming());
  } catch (const Error&) {
    keep_arrived_packages(missing, incoming(), downloads());
    fs::remove_all(incoming());
    throw;
  }
  fs::remove_all(incoming());
}

void ChannelCache::fetch(const PinnedPackages& pinned, const FetchPolicy& policy, Reporter& reporter) const {
  if (is_unpacked(pinned)) return;
  download(pinned, policy, "clbootstrap fetch NAME --toolchain pinned", reporter);
  const ChannelClient for_unpacking(downloads(), pinned.architecture, policy, reporter);
}

UnpackedToolchain ChannelCache::unpack(const PinnedPackages& pinned, const FetchPolicy& policy,
                                       Reporter& reporter) const {
  const fs::path home = home_of(pinned);
  UnpackedToolchain unpacked{home / "prefix", home / "licenses"};
  if (is_unpacked(pinned)) return unpacked;
  fetch(pinned, policy, reporter);
  reporter.step("Unpacking the pinned tool chain " + pinned.name);
  make_private_folder(home);
  try {
    const TempFolder scratch(home, "scratch-");
    ChannelClient(downloads(), pinned.architecture, policy, reporter)
        .unpack(pinned.packages, downloads(), unpacked.prefix, unpacked.licenses, scratch.path());
    write_file(home / kCompleteMark, home.string());
  } catch (const std::exception&) {
    fs::remove_all(home);
    throw;
  }
  return unpacked;
}

std::vector<fs::path> ChannelCache::unwanted_downloads(const std::vector<PinnedPackages>& wanted) const {
  Strings needed;
  for (const auto& pinned : wanted) {
    for (const auto& package : pinned.packages) needed.push_back(package.file_name());
    if (const auto client = pinned_client(pinned.architecture)) needed.push_back(client->file);
  }
  std::vector<fs::path> paths;
  for (const auto& file : list_folder(downloads())) {
    if (!has(needed, file.filename().string())) paths.push_back(file);
  }
  return paths;
}

std::vector<fs::path> ChannelCache::garbage(const std::vector<PinnedPackages>& wanted) const {
  std::vector<fs::path> paths = list_folder(folder_ / "unpacked");
  if (path_exists(incoming())) paths.push_back(incoming());
  append_new(paths, work_folders());
  append_new(paths, unwanted_downloads(wanted));
  return paths;
}

void ChannelCache::remove(const std::vector<fs::path>& paths, Reporter& reporter) const {
  const auto remove_paths = [&] {
    for (const auto& path : paths) {
      // The marker goes first, so that a half-deleted tool chain is not taken for a complete one.
      if (fs::is_directory(path)) fs::remove(path / kCompleteMark);
      fs::remove_all(path);
    }
  };
  // On a full disk, even the lock file cannot be made. If that file is absent, nobody holds the lock, so
  // deleting is safe.
  if (!has_free_space(folder_) && !path_exists(lock_file())) remove_paths();
  Lock lock(lock_file(), reporter);
  lock.adopt_folders({folder_.parent_path(), folder_, folder_ / "unpacked", downloads()});
  remove_paths();
}

}  // namespace clb
