#include "fetch/sources.hpp"

#include <fcntl.h>

#include <functional>

#include "archive/unpack.hpp"
#include "base/error.hpp"
#include "base/sha256.hpp"
#include "fetch/download.hpp"
#include "fetch/upstream_tree.hpp"
#include "os/descriptor.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "packages/apt_source.hpp"

namespace clb {
namespace {

struct Location {
  std::string description;
  // Puts the file in place and returns its hash.
  std::function<std::string()> fetch;
};

// Returns the pin that the file matches, or else the hash of its bytes.
std::string pin_of(const fs::path& file, const std::vector<Source>& sources) {
  std::string of_bytes = sha256_of_file(file);
  Strings file_pins;
  for (const auto& source : sources) {
    if (!source.debian_binary.empty()) file_pins.push_back(source.sha256);
  }
  if (file_pins.empty() || has(pins_of(sources), of_bytes)) return of_bytes;
  try {
    const std::string of_files = digest_of_files(file);
    return has(file_pins, of_files) ? of_files : of_bytes;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::interrupted) throw;
    return of_bytes;
  }
}

fs::path fetch_from_binary_package(DebianSources& debian, const Source& source, const fs::path& scratch) {
  const auto patched =
      debian.download_binary(source.debian_package, source.debian_binary, source.debian_suite, scratch);
  fs::path file = scratch / "upstream.tar.gz";
  recover_upstream_tree(patched, source.debian_archive, scratch, file);
  if (const std::string digest = digest_of_files(file); digest != source.sha256) {
    throw Error(
        "{} holds other files than the pinned ones: without Debian's patches their SHA-256 is {}, not {}",
        patched.deb.filename().string(), digest, source.sha256);
  }
  return file;
}

std::string fetch_through_apt(DebianSources& debian, const Source& source, const fs::path& file) {
  const TempFolder scratch;
  const fs::path fetched =
      source.debian_binary.empty()
          ? debian.download(source.debian_package, source.debian_suite, source.sha256, scratch.path())
          : fetch_from_binary_package(debian, source, scratch.path());
  fs::copy_file(fetched, temporary_name(file), fs::copy_options::overwrite_existing);
  rename_durably(temporary_name(file), file);
  return source.sha256;
}

std::vector<Location> locations_of(const std::vector<Source>& sources, const fs::path& file,
                                   const std::string& mirror, DebianSources& debian, Reporter& reporter) {
  const auto at_url = [&](const std::string& url, const std::vector<Source>& allowed) {
    const auto hash = [allowed](const fs::path& partial) { return pin_of(partial, allowed); };
    return Location{without_credentials(url),
                    [=, &reporter] { return download_pinned(url, pins_of(allowed), file, reporter, hash); }};
  };
  if (!mirror.empty()) return {at_url(url_in_folder(mirror, file.filename()), sources)};
  std::vector<Location> locations;
  for (const auto& source : sources) {
    if (!source.url.empty() || !find_program("apt-get", kSystemPath)) continue;
    locations.push_back({fmt::format("Debian's {} ({})",
                                     source.debian_binary.empty() ? "source package " + source.debian_package
                                                                  : "package " + source.debian_binary,
                                     source.debian_suite),
                         [=, &debian] { return fetch_through_apt(debian, source, file); }});
  }
  for (const auto& source : sources) {
    if (!source.url.empty()) locations.push_back(at_url(source.url, {source}));
  }
  return locations;
}

std::string source_file_name(const Recipe& recipe, const Release& release, const std::string& part) {
  std::string ending = ".tar.gz";
  for (const auto& source : release.sources_of(part)) {
    for (const char* other : {".tar.xz", ".tar.bz2", ".tar.zst", ".zip"}) {
      if (source.url.ends_with(other)) ending = other;
    }
  }
  return fmt::format("{}-{}{}{}", recipe.name, release.version.text(), part.empty() ? "" : "-" + part,
                     ending);
}

// Tries each location in turn, and returns the hash of the file that arrived.
std::string fetch_from_first(const std::vector<Location>& locations, const std::string& title,
                             const fs::path& file, Reporter& reporter) {
  Strings failures;
  for (const auto& location : locations) {
    reporter.step(fmt::format("Fetching {} from {}", title, location.description));
    try {
      return location.fetch();
    } catch (const Error& error) {
      if (error.kind == ErrorKind::interrupted) throw;
      failures.push_back(fmt::format("{}: {}", location.description, error.what()));
      if (!error.quotation.empty()) failures.push_back(last_lines(error.quotation, 3));
    }
  }
  throw Error("cannot fetch the source of {}", title)
      .quoting(join(failures, "\n"))
      .hint("with a copy from elsewhere, put it at {}, or serve it and pass --mirror URL", file.string());
}

}  // namespace

std::vector<Source> SourceRequest::sources_of(const std::string& part) const {
  std::vector<Source> sources = release.sources_of(part);
  std::erase_if(sources, [&](const Source& source) { return has(skipped, source.sha256); });
  return sources;
}

std::vector<SourceArchive> cached_sources(const SourceRequest& request, const fs::path& folder) {
  Strings parts = request.release.parts();
  append_new(parts, request.extras);
  std::vector<SourceArchive> archives;
  for (const auto& part : parts) {
    const fs::path file = folder / source_file_name(request.recipe, request.release, part);
    const std::vector<Source> sources = request.sources_of(part);
    const std::string digest = path_exists(file) ? pin_of(file, sources) : "";
    archives.push_back({part, file, has(pins_of(sources), digest) ? digest : "", has(request.extras, part)});
  }
  return archives;
}

bool skip_archives(const std::vector<SourceArchive>& archives, SourceRequest& request) {
  const std::size_t before = request.skipped.size();
  for (const auto& archive : archives) {
    if (!archive.is_extra && pins_of(request.sources_of(archive.part)).size() > 1)
      request.skipped.push_back(archive.sha256);
  }
  return request.skipped.size() > before;
}

std::string download_pinned(const std::string& url, const Strings& pins, const fs::path& file,
                            Reporter& reporter, const std::function<std::string(const fs::path&)>& hash) {
  const fs::path partial = file.string() + ".part";
  for (bool resumed = path_exists(partial);; resumed = false) {
    try {
      download(url, partial, reporter);
    } catch (const Error&) {
      if (path_exists(partial) && fs::is_empty(partial)) remove_durably(partial);
      throw;
    }
    std::string digest = hash(partial);
    if (has(pins, digest)) {
      rename_durably(partial, file);
      return digest;
    }
    const std::uint64_t size = fs::file_size(partial);
    const std::string start = lowercase(Descriptor(partial, O_RDONLY).read_at(0, 512));
    const bool is_page = contains(start, "<html") || contains(start, "<!doctype html");
    remove_durably(partial);
    // The part that an earlier run left may have come from another source, so start again.
    if (resumed) continue;
    throw Error("wrong SHA-256: expected {}, but the {} that came have {}{}", join(pins, " or "),
                human_size(size), digest,
                is_page ? "; they are a web page, perhaps a proxy's or a login form" : "");
  }
}

std::vector<SourceArchive> fetch_sources(const SourceRequest& request, const fs::path& folder,
                                         const FetchPolicy& policy, Reporter& reporter) {
  const Recipe& recipe = request.recipe;
  const Release& release = request.release;
  std::vector<SourceArchive> archives = cached_sources(request, folder);
  DebianSources debian;
  for (auto& [part, file, sha256, is_extra] : archives) {
    if (!sha256.empty()) continue;
    const std::string title =
        fmt::format("{} {}{}", recipe.title, release.version.text(), part.empty() ? "" : " (" + part + ")");
    if (path_exists(file) && request.skipped.empty())
      reporter.warn(fmt::format("{} does not have the pinned SHA-256", file.string()));
    if (policy.offline) {
      throw Error("the source of {} is not in the cache, and --offline forbids fetching it", title)
          .hint("while online: clbootstrap fetch {}@{}", recipe.name, release.version.text());
    }
    make_folders(folder);
    sha256 = fetch_from_first(locations_of(request.sources_of(part), file, policy.mirror, debian, reporter),
                              title, file, reporter);
  }
  return archives;
}

}  // namespace clb
