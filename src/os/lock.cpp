#include "os/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

std::string process_description() {
  Strings arguments = split(try_read_file("/proc/self/cmdline").value_or(""), '\0');
  // Only the command's name is kept, since options and operands may hold a URL's credentials.
  arguments.resize(arguments.size() > 1 && !arguments[1].starts_with('-') ? 2 : 1);
  return fmt::format("process {} ({})", getpid(), trim(join(arguments, " ")));
}

}  // namespace

Lock::Lock(fs::path path, Reporter& reporter) : path_(std::move(path)) {
  while (!acquire(reporter)) throw_if_interrupted();
  if (ftruncate(file_->number(), 0) != 0) throw_errno("write", path_);
  try {
    file_->write(process_description());
  } catch (const Error&) {
    // The holder's name is optional. On a full disk the lock must still work, so that space can be freed.
  }
}

// Returns false if the holder removed the file, or its folder, while we were opening it or waiting for it.
bool Lock::acquire(Reporter& reporter) {
  adopt_folders(missing_folders(path_.parent_path()));
  try {
    make_trusted_folders(path_.parent_path());
    // The mode is 600 because anyone who can open a file can lock it.
    file_.emplace(path_, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
  } catch (const UntrustedPath&) {
    throw;
  } catch (const Error&) {
    if (errno == ENOENT && write_errno(path_) == 0 && !fs::is_symlink(nearest_existing(path_))) return false;
    throw;
  }
  for (bool announced = false; flock(file_->number(), LOCK_EX | LOCK_NB) != 0;) {
    if (errno != EWOULDBLOCK) throw_errno("lock", path_);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    throw_if_interrupted();
    if (!std::exchange(announced, true)) {
      const std::string holder = file_->read_at(0, 256);
      reporter.note(fmt::format("Waiting for {}, which holds {}", holder.empty() ? "another run" : holder,
                                path_.string()));
    }
  }
  struct stat held {};
  struct stat named {};
  return fstat(file_->number(), &held) == 0 && stat(path_.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

void Lock::adopt_folders(const std::vector<fs::path>& folders) {
  append_new(created_folders_, folders);
  std::sort(created_folders_.begin(), created_folders_.end());
}

Lock::~Lock() {
  unlink(path_.c_str());
  std::for_each(created_folders_.rbegin(), created_folders_.rend(), remove_if_empty);
}

}  // namespace clb
