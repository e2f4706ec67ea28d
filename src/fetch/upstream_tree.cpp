#include "fetch/upstream_tree.hpp"

#include "archive/pack.hpp"
#include "archive/unpack.hpp"
#include "base/error.hpp"
#include "base/inner_path.hpp"
#include "fetch/reverse_patch.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// Debian's packaging has broken the symlinks' targets, and the pinned hash covers no symlink.
void remove_symlinks(const fs::path& folder) {
  std::vector<fs::path> links;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink()) links.push_back(entry.path());
  }
  for (const auto& link : links) fs::remove(link);
}

void reverse_series(const fs::path& patches, const fs::path& tree) {
  const Strings series = lines(try_read_file(patches / "series").value_or(""));
  for (auto line = series.rbegin(); line != series.rend(); ++line) {
    if (line->starts_with('#')) continue;
    const std::string name = words(*line).front();
    try {
      if (!is_plain_inner_path(name)) throw Error("it lies outside debian/patches");
      reverse_patch(read_file(patches / name), tree);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::interrupted) throw;
      throw Error("cannot take Debian's patch {} out: {}", name, error.what());
    }
  }
}

}  // namespace

void recover_upstream_tree(const DebianSources::PatchedSource& source, const std::string& archive,
                           const fs::path& scratch, const fs::path& file) {
  const fs::path unpacked = scratch / "source";
  const fs::path packaging = scratch / "packaging";
  make_folders(unpacked);
  make_folders(packaging);
  unpack_chosen(unpack_from_deb(source.deb, scratch, archive), unpacked, {});
  unpack_chosen(source.packaging, packaging, {});
  remove_symlinks(unpacked);
  const auto top = list_folder(unpacked);
  reverse_series(packaging / "debian/patches", top.size() == 1 ? top.front() : unpacked);

  Strings names;
  for (const auto& entry : fs::recursive_directory_iterator(unpacked)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(unpacked));
  }
  std::ranges::sort(names);
  pack(unpacked, names, file, Compression::gzip);
}

}  // namespace clb
