#include "cache_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace clb_cache_folder {
namespace {

void make_folders(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

// Writes a trial file, because only a write reveals a full disk or an exceeded quota.
bool is_writable(const std::string& folder) {
  std::string name = folder + "/trial_XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return false;
  const bool written = write(file, name.data(), name.size()) > 0;
  unlink(name.c_str());
  return close(file) == 0 && written;
}

// Checks the owner and the mode, because the cache holds code and anyone could have made a folder of this
// name.
bool make_private_folder(const std::string& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat about {};
  return lstat(folder.c_str(), &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid() &&
         (about.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace
}  // namespace clb_cache_folder

bool clb_choose_cache_folder(char* path, size_t capacity) {
  using namespace clb_cache_folder;
  if (*path != '\0') {
    make_folders(path);
    if (is_writable(path)) return true;
  }
  const char* const parents[] = {std::getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
  for (const char* parent : parents) {
    if (parent == nullptr || *parent != '/') continue;
    const std::string folder = std::string(parent) + "/pocl-cache-" + std::to_string(geteuid());
    // Half of the capacity is reserved for the names inside the folder.
    if (folder.size() > capacity / 2 || !make_private_folder(folder) || !is_writable(folder)) continue;
    std::snprintf(path, capacity, "%s", folder.c_str());
    return true;
  }
  std::fprintf(stderr, "PoCL: no folder for kernels can be written; name one in POCL_CACHE_DIR\n");
  return false;
}
