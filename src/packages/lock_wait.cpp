#include "packages/lock_wait.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <thread>

#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

std::optional<pid_t> lock_holder(const Strings& files) {
  for (const auto& path : files) {
    if (!path_exists(path)) continue;
    struct flock query {};
    query.l_type = F_WRLCK;
    if (fcntl(Descriptor(path, O_RDONLY).number(), F_GETLK, &query) == 0 && query.l_type != F_UNLCK) {
      return query.l_pid;
    }
  }
  return std::nullopt;
}

}  // namespace

void wait_for_locks(const Strings& files, const std::string& manager, Reporter& reporter) {
  for (bool announced = false; const auto holder = lock_holder(files); announced = true) {
    if (!announced) {
      const std::string name = trim(try_read_file(fmt::format("/proc/{}/comm", *holder)).value_or("unknown"));
      reporter.note(
          fmt::format("Waiting for process {} ({}), which holds {}'s lock", *holder, name, manager));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    throw_if_interrupted();
  }
}

}  // namespace clb
