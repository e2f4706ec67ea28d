// Bundles as folders and as .tar.zst files.
#pragma once

#include "bundle/manifest.hpp"

namespace clb {

struct PackedBundle {
  // This may also be a folder, and then `sha256` is the hash of its manifest.
  fs::path file;
  std::string sha256;
  Manifest manifest;
};

// Returns every file and symlink under `folder` but the manifest, sorted.
std::vector<BundleFile> describe_files(const fs::path& folder);

Manifest read_manifest(const fs::path& folder);
// Reads only the start of the archive.
Manifest read_packed_manifest(const fs::path& file);

// Checking only sizes is quick, but misses a change that keeps a file's size.
enum class CheckDepth { sizes, contents };

// Returns how the folder differs from the manifest, such as "lib/x.so is missing". Other files in it are
// ignored.
Strings bundle_damage(const fs::path& folder, const Manifest& manifest, CheckDepth depth);

// Copies the files that the manifest lists, with modes that do not depend on the umask. The copy is not
// checked. With `share_files` it makes hard links, where the file system allows.
void copy_bundle(const fs::path& folder, const Manifest& manifest, const fs::path& copy,
                 bool share_files = false);

// The same folder always gives the same bytes.
void pack_bundle(const fs::path& folder, const fs::path& file);
// Unpacks into an existing, empty folder. Throws unless the result is exactly what its manifest says.
Manifest unpack_bundle(const fs::path& file, const fs::path& folder);

}  // namespace clb
