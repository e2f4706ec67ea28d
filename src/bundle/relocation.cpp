#include "bundle/relocation.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

constexpr std::size_t kMaxRelocatedFileSize = std::size_t{512} << 20U;

std::vector<EmbeddedPath> embedded_paths_of(const Manifest& manifest) {
  return manifest.channel ? manifest.channel->own_paths : std::vector<EmbeddedPath>{};
}

}  // namespace

std::vector<EmbeddedPath> blank_embedded_paths(const fs::path& folder, const std::string& file,
                                               const std::string& placeholder) {
  const std::string bytes = read_file(folder / file, kMaxRelocatedFileSize);
  const Descriptor edited(folder / file, O_WRONLY | O_NOFOLLOW);
  std::vector<EmbeddedPath> places;
  for (auto at = bytes.find(placeholder); at != std::string::npos; at = bytes.find(placeholder, at)) {
    const std::size_t room = std::min(bytes.find('\0', at), bytes.size()) - at;
    places.push_back({file, at, room, bytes.substr(at + placeholder.size(), room - placeholder.size())});
    edited.write_at(at, std::string(room, '\0'));
    at += room;
  }
  return places;
}

void relocate_bundle(const fs::path& folder, const Manifest& manifest, const fs::path& home) {
  for (const auto& place : embedded_paths_of(manifest)) {
    std::string text = home.string() + place.tail;
    if (text.size() > place.room) {
      throw Error("{} is too long a path for {} {}, by {}", home.string(), manifest.title, manifest.version,
                  counted(text.size() - place.room, "byte"))
          .hint("choose another folder with --prefix DIR");
    }
    text.resize(place.room);
    Descriptor(folder / place.file, O_WRONLY | O_NOFOLLOW).write_at(place.offset, text);
  }
}

bool is_relocated(const fs::path& folder, const Manifest& manifest) {
  return std::ranges::all_of(embedded_paths_of(manifest), [&](const EmbeddedPath& place) {
    const std::string text = Descriptor(folder / place.file, O_RDONLY).read_at(place.offset, place.room);
    const std::string path = text.substr(0, text.find('\0'));
    std::error_code gone;
    return path.ends_with(place.tail) &&
           fs::equivalent(path.substr(0, path.size() - place.tail.size()), folder, gone);
  });
}

std::string hash_of_bundle_file(const fs::path& folder, const std::string& file, const Manifest& manifest) {
  std::vector<EmbeddedPath> places = embedded_paths_of(manifest);
  std::erase_if(places, [&](const EmbeddedPath& place) { return place.file != file; });
  if (places.empty()) return sha256_of_file(folder / file);
  std::string bytes = read_file(folder / file, kMaxRelocatedFileSize);
  for (const auto& place : places) bytes.replace(place.offset, place.room, place.room, '\0');
  return sha256_of(bytes);
}

}  // namespace clb
