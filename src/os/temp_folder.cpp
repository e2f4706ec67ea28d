#include "os/temp_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "os/access.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

// Each folder's name has this before its random part. A prefix alone would also match a user's own folder,
// such as clbootstrap-master.
constexpr std::string_view kTempMark = "clbtmp.";
constexpr std::string_view kRandomPart = "XXXXXX";

std::optional<Descriptor> open_temp_folder(const fs::path& folder) {
  return Descriptor::try_open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
}

std::optional<Descriptor> lock_if_abandoned(const fs::path& folder) {
  const std::string name = folder.filename();
  if (name.size() < kRandomPart.size() ||
      !name.substr(0, name.size() - kRandomPart.size()).ends_with(kTempMark))
    return std::nullopt;
  auto opened = open_temp_folder(folder);
  struct stat status {};
  if (!opened || fstat(opened->number(), &status) != 0) return std::nullopt;
  // Root gives a folder to the user `nobody` when it runs a kernel as that user.
  const bool is_ours = status.st_uid == geteuid() || (is_root() && status.st_uid == kNobody);
  // Other machines that share the file system do not see a lock on a folder.
  if (!is_ours || may_be_in_use_elsewhere(folder, status.st_mtime) ||
      flock(opened->number(), LOCK_EX | LOCK_NB) != 0)
    return std::nullopt;
  return opened;
}

}  // namespace

TempFolder::TempFolder() : TempFolder(temporary_folder(), "clbootstrap-") {}

TempFolder::TempFolder(const fs::path& parent, std::string_view name_prefix) {
  // Until the folder is locked, `gc` may delete it as abandoned, so this may have to try again.
  do {
    std::string name = fs::absolute(parent / name_prefix).string().append(kTempMark).append(kRandomPart);
    if (mkdtemp(name.data()) == nullptr) throw_errno("create a folder in", parent);
    path_ = name;
    if (auto opened = open_temp_folder(path_)) {
      TEMP_FAILURE_RETRY(flock(opened->number(), LOCK_EX));
      lock_.emplace(std::move(*opened));
    }
  } while (!path_exists(path_));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<fs::path> abandoned_temp_folders(const fs::path& parent) {
  std::vector<fs::path> folders = list_folder(parent);
  std::erase_if(folders, [](const fs::path& folder) { return !lock_if_abandoned(folder); });
  return folders;
}

bool remove_abandoned_temp_folder(const fs::path& folder) {
  const auto lock = lock_if_abandoned(folder);
  std::error_code error;
  return lock && fs::remove_all(folder, error) > 0 && !error;
}

}  // namespace clb
