#include "bundle/cache.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "bundle/eviction.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/trust.hpp"

namespace clb {

std::string CacheKey::text() const {
  std::string result;
  for (const auto& [name, value] : fields) {
    result += fmt::format("{}={}\n", name, replace_all(replace_all(value, "\\", "\\\\"), "\n", "\\n"));
  }
  return result;
}

std::string CacheKey::digest() const {
  return sha256_of(text());
}

Cache::Cache(fs::path root, std::string recipe_name) : root_(std::move(root)), name_(std::move(recipe_name)) {
  refuse_untrusted_folder(root_, kCacheRole, folders());
}

fs::path Cache::bundle_file(const std::string& key, const char* ending) const {
  return bundles() / fmt::format("{}-{}{}", name_, key, ending);
}

bool Cache::exists() const {
  return std::ranges::any_of(folders(), path_exists);
}

Strings Cache::names_in(const fs::path& root) {
  Strings names;
  for (const char* kind : {"sources", "bundles", "logs", "work"}) {
    for (const auto& folder : list_folder(root / kind)) append_new(names, Strings{folder.filename()});
  }
  return names;
}

std::optional<PackedBundle> Cache::find_bundle(const std::string& key, Reporter& reporter) const {
  const fs::path file = bundle_file(key, ".tar.zst");
  if (!path_exists(file)) return std::nullopt;
  refuse_untrusted_file(file);
  if (!lock_bundle(file)) return std::nullopt;
  try {
    const std::string digest = sha256_of_file(file);
    if (digest != trim(read_file(bundle_file(key, ".sha256")))) throw Error("its SHA-256 has changed");
    PackedBundle bundle{file, digest, read_packed_manifest(file)};
    if (bundle.manifest.cache_key != key) throw Error("it holds another build");
    return bundle;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::interrupted) throw;
    reporter.warn(
        fmt::format("the cached build {} is damaged and will not be used: {}", file.string(), error.what()));
    return std::nullopt;
  }
}

std::vector<Manifest> Cache::bundle_manifests() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> files;
  for (const auto& file : list_folder(bundles())) {
    std::error_code gone;
    if (file.string().ends_with(".tar.zst")) files.emplace(fs::last_write_time(file, gone), file);
  }
  std::vector<Manifest> manifests;
  for (const auto& entry : files) {
    try {
      manifests.push_back(read_packed_manifest(entry.second));
    } catch (const Error& error) {
      if (error.kind == ErrorKind::interrupted) throw;
    }
  }
  return manifests;
}

PackedBundle Cache::add_bundle(const fs::path& folder, const CacheKey& key) const {
  const std::string digest = key.digest();
  const fs::path file = bundle_file(digest, ".tar.zst");
  make_folders(bundles());
  // Lock the bundle that is being replaced, since evicting it would also delete the new one's .sha256 file.
  lock_bundle(file);
  try {
    do {
      write_file(temporary_name(file), "");
    } while (!lock_bundle(temporary_name(file)));
    pack_bundle(folder, temporary_name(file));
    PackedBundle bundle{file, sha256_of_file(temporary_name(file)), read_manifest(folder)};
    write_durably(bundle_file(digest, ".key"), key.text());
    write_durably(bundle_file(digest, ".sha256"), bundle.sha256 + "\n");
    rename_durably(temporary_name(file), file);
    return bundle;
  } catch (const Error&) {
    remove_durably(temporary_name(file));
    throw;
  }
}

void Cache::remove_build_folders() const {
  for (const auto& folder : list_folder(work())) {
    if (folder.filename().string().starts_with(kBuildFolderPrefix)) fs::remove_all(folder);
  }
}

void Cache::purge(Reporter& reporter) const {
  const auto remove_files = [&] {
    for (const auto& folder : folders()) {
      for (const auto& file : list_folder(folder)) {
        if (file.filename().string().starts_with(name_ + "-")) fs::remove(file);
      }
    }
  };
  // On a full disk, even the lock file cannot be made. If that file is absent, nobody holds the lock, so
  // deleting is safe.
  if (!has_free_space(root_) && !path_exists(lock_file())) remove_files();
  Lock lock(lock_file(), reporter);
  remove_build_folders();
  remove_files();
  for (const auto& folder : folders()) lock.adopt_folders({root_, folder.parent_path(), folder});
}

}  // namespace clb
