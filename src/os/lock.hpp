#pragma once

#include <optional>
#include <vector>

#include "base/reporter.hpp"
#include "os/descriptor.hpp"

namespace clb {

// An exclusive lock that the kernel releases if we die. Waiting for it names the holder.
// It leaves nothing behind: its file goes on release, and so do the folders made for it, if they are empty.
class Lock {
 public:
  Lock(fs::path path, Reporter& reporter);
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  // Returns them outermost first.
  const std::vector<fs::path>& created_folders() const { return created_folders_; }
  // Also remove these on release, if they are empty.
  void adopt_folders(const std::vector<fs::path>& folders);

 private:
  bool acquire(Reporter& reporter);

  fs::path path_;
  std::vector<fs::path> created_folders_;
  std::optional<Descriptor> file_;
};

}  // namespace clb
