#include "reports.hpp"

#include <fcntl.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "sanitizer.h"

namespace clbootstrap::sanitizer {
namespace {

// ThreadSanitizer uses the same exit status.
constexpr int kExitStatus = 66;

struct Reported {
  std::mutex mutex;
  // The key is the finding's line in the summary.
  std::map<std::string, uint64_t> counts;
  // This flag is shared with forked children.
  std::atomic<bool>* has_any = nullptr;
};

Reported& reported() {
  static auto* const only = new Reported;
  return *only;
}

std::string in_brackets(const std::array<uint64_t, 3>& id) {
  return llvm::formatv("({0}, {1}, {2})", id[0], id[1], id[2]);
}

std::string text_of(const SourceLocation& location) {
  if (location.file.empty()) return "an unknown place (no line is recorded)";
  return llvm::formatv("{0}:{1}:{2}", location.file, location.line, location.column);
}

std::string lines_of(const Finding::Side& side, const std::string& start) {
  return llvm::formatv("  {0} work-item {1}, group {2}\n  at {3}{4}\n", start, in_brackets(side.work_item),
                       in_brackets(side.group), text_of(side.location),
                       side.location.text.empty() ? "" : "      " + side.location.text);
}

std::string times(uint64_t count) {
  return count == 1 ? "once" : std::to_string(count) + " times";
}

// Without debug information, the column holds the site's number, which tells locations apart.
std::string key_of(const SourceLocation& location) {
  return location.file.empty() ? "place " + std::to_string(location.column) : text_of(location);
}

llvm::json::Object json_of(const Finding::Side& side) {
  const bool is_known = !side.location.file.empty();
  const auto if_known = [&](llvm::json::Value value) { return is_known ? std::move(value) : nullptr; };
  return llvm::json::Object{
      {"work_item", llvm::json::Array(side.work_item)}, {"group", llvm::json::Array(side.group)},
      {"file", if_known(side.location.file)},           {"line", if_known(side.location.line)},
      {"column", if_known(side.location.column)},       {"text", if_known(side.location.text)}};
}

void add_to_log(const Finding& finding) {
  const char* path = std::getenv("POCL_SANITIZE_LOG");
  if (path == nullptr || *path == '\0') return;
  llvm::json::Object entry{{"check", finding.check},
                           {"message", finding.message},
                           {"kernel", llvm::json::fixUTF8(finding.kernel)},
                           {"name", finding.name},
                           {"count", finding.count},
                           {"process", getpid()},
                           {"at", json_of(finding.side)}};
  if (finding.other) entry["other"] = json_of(*finding.other);
  const std::string line = llvm::formatv("{0}\n", llvm::json::Value(std::move(entry)));
  // A single write keeps the lines of several processes from interleaving.
  const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0 || write(file, line.data(), line.size()) != static_cast<ssize_t>(line.size()))
    std::fprintf(stderr, "PoCL: cannot write to %s: %s\n", path, std::strerror(errno));
  if (file >= 0) close(file);
}

void at_exit(int status, void* /*unused*/) {
  if (!*reported().has_any) return;
  {
    const std::lock_guard guard(reported().mutex);
    std::string summary =
        reported().counts.empty() ? "A child of this process had findings.\n" : "The sanitizer found:\n";
    for (const auto& [line, count] : reported().counts) summary += "  " + line + ", " + times(count) + "\n";
    std::fputs(summary.c_str(), stderr);
  }
  // glibc then goes on with the remaining handlers, so the program's files are still flushed.
  if (status == 0) std::exit(kExitStatus);
}

}  // namespace

void report(const Finding& finding) {
  std::string locations = key_of(finding.side.location);
  if (finding.other) {
    const auto [first, second] = std::minmax({locations, key_of(finding.other->location)});
    locations = first + " and " + second;
  }
  const std::lock_guard guard(reported().mutex);
  *reported().has_any = true;
  add_to_log(finding);
  // Two programs that were given as strings have the same file name.
  const std::string text = finding.side.location.text.empty() || finding.other
                               ? ""
                               : " (" + finding.side.location.text.substr(0, 40) + ")";
  uint64_t& count = reported().counts[llvm::formatv("{0} in kernel {1} at {2}{3}", finding.check,
                                                    finding.kernel, locations, text)];
  if (count == 0) {
    const std::string lines = "error: " + finding.message + "\n" +
                              lines_of(finding.side, "in kernel " + finding.kernel + ",") +
                              (finding.other ? lines_of(*finding.other, finding.other->role) : "") +
                              (finding.count > 1 ? "  " + times(finding.count) + " in this launch\n" : "");
    std::fputs(lines.c_str(), stderr);
  }
  count += finding.count;
}

}  // namespace clbootstrap::sanitizer

void clb_sanitizer_start() {
  static std::atomic<bool> own;
  void* shared = mmap(nullptr, sizeof own, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  clbootstrap::sanitizer::reported().has_any =
      shared != MAP_FAILED ? new (shared) std::atomic<bool>(false) : &own;
  on_exit(clbootstrap::sanitizer::at_exit, nullptr);
}
