#include "resource_limits.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace clb_resource_limits {
namespace {

using Texts = std::vector<std::string>;

// This is more than any machine has, yet adding to it cannot overflow.
constexpr uint64_t kUnlimited = uint64_t{1} << 62;

Texts split(const std::string& text, const char* separators) {
  Texts parts;
  for (size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string::npos;) {
    parts.push_back(text.substr(start, text.find_first_of(separators, start) - start));
    start += parts.back().size();
  }
  return parts;
}

bool lists(const std::string& names, const std::string& name) {
  return ("," + names + ",").find("," + name + ",") != std::string::npos;
}

std::string text_of(const std::string& path) {
  std::string text;
  FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return text;
  char block[4096];
  while (const size_t count = std::fread(block, 1, sizeof block, file)) text.append(block, count);
  std::fclose(file);
  return text;
}

// Returns 0 for a missing value, and for "max" and "-1", which mean no limit.
uint64_t number_in(const std::string& path, size_t word = 0) {
  const Texts words = split(text_of(path), " \n");
  return word < words.size() ? std::max(std::strtoll(words[word].c_str(), nullptr, 10), 0LL) : 0;
}

// mountinfo writes a space as \040.
std::string unescaped(std::string path) {
  for (size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at)
    path.replace(at, 4, 1, static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
  return path;
}

// Each line is ID:CONTROLLERS:PATH. Version 2 names no controller.
std::string own_cgroup(const std::string& controller) {
  for (const std::string& line : split(text_of("/proc/self/cgroup"), "\n")) {
    const size_t names = line.find(':') + 1;
    const size_t path = line.find(':', names);
    if (path != std::string::npos && lists(line.substr(names, path - names), controller))
      return line.substr(path + 1);
  }
  return "";
}

// Adds the folder of each cgroup from the mount's root, `top`, down to `own`. In a container, `top` is the
// container's cgroup.
void add_folders(std::string folder, const std::string& top, const std::string& own, Texts& folders) {
  const Texts above = split(top, "/");
  const Texts steps = split(own, "/");
  const auto [top_left, first] = std::mismatch(above.begin(), above.end(), steps.begin(), steps.end());
  if (own.empty() || top_left != above.end() || std::count(first, steps.end(), "..") != 0) return;
  folders.push_back(folder);
  for (auto step = first; step != steps.end(); ++step) folders.push_back(folder += "/" + *step);
}

// Returns the folders of this process's cgroups, version 1 or 2, and of their ancestors, whose limits apply
// too.
Texts cgroup_folders(const std::string& controller) {
  enum { kTop = 3, kMountPoint = 4, kMinFields = 10 };
  Texts folders;
  for (const std::string& line : split(text_of("/proc/self/mountinfo"), "\n")) {
    const bool unified = line.find(" - cgroup2 ") != std::string::npos;
    if (!unified && line.find(" - cgroup ") == std::string::npos) continue;
    const Texts fields = split(line, " ");
    if (fields.size() < kMinFields || !(unified || lists(fields.back(), controller))) continue;
    add_folders(unescaped(fields[kMountPoint]), unescaped(fields[kTop]),
                own_cgroup(unified ? "" : controller), folders);
  }
  return folders;
}

uint64_t cpus_by_quota(uint64_t quota, uint64_t period) {
  return quota == 0 || period == 0 ? kUnlimited : (quota + period - 1) / period;
}

// One cpu_set_t holds 1,024 CPUs, and Linux may have 8,192.
struct AffinityMask {
  cpu_set_t sets[8] = {};
  // A program often pins the thread that calls OpenCL, so the main thread's mask is added to the caller's.
  bool read() {
    AffinityMask first;
    if (sched_getaffinity(0, sizeof sets, sets) != 0) return false;
    if (sched_getaffinity(getpid(), sizeof sets, first.sets) == 0)
      CPU_OR_S(sizeof sets, sets, sets, first.sets);
    return true;
  }
  unsigned count() const { return CPU_COUNT_S(sizeof sets, sets); }
};

uint64_t bytes_left_under(decltype(RLIMIT_AS) resource, size_t word_of_statm) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= kUnlimited) return kUnlimited;
  const uint64_t used = number_in("/proc/self/statm", word_of_statm) * sysconf(_SC_PAGESIZE);
  return limit.rlim_cur - std::min<uint64_t>(used, limit.rlim_cur);
}

}  // namespace
}  // namespace clb_resource_limits

unsigned clb_allowed_cpus(void) {
  using namespace clb_resource_limits;
  AffinityMask mask;
  uint64_t cpus = mask.read() ? mask.count() : std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
  for (const std::string& folder : cgroup_folders("cpu")) {
    cpus = std::min(
        {cpus, cpus_by_quota(number_in(folder + "/cpu.max"), number_in(folder + "/cpu.max", 1)),
         cpus_by_quota(number_in(folder + "/cpu.cfs_quota_us"), number_in(folder + "/cpu.cfs_period_us"))});
  }
  return static_cast<unsigned>(cpus);
}

uint64_t clb_allowed_memory(void) {
  using namespace clb_resource_limits;
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const std::string& folder : cgroup_folders("memory")) {
    for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"})
      if (const uint64_t limit = number_in(folder + name)) bytes = std::min(bytes, limit);
  }
  return std::min(bytes, clb_mappable_bytes());
}

uint64_t clb_mappable_bytes(void) {
  using namespace clb_resource_limits;
  enum { kMapped = 0, kWritable = 5 };
  return std::min(bytes_left_under(RLIMIT_AS, kMapped),
                  bytes_left_under(RLIMIT_DATA, kWritable) + CLB_NEW_HEAP_BYTES);
}

void clb_use_allowed_cpus(void) {
  if (clb_resource_limits::AffinityMask allowed; allowed.read())
    sched_setaffinity(0, sizeof allowed.sets, allowed.sets);
}

void clb_pin_to_allowed_cpu(unsigned place) {
  clb_resource_limits::AffinityMask allowed;
  if (!allowed.read()) return;
  place %= allowed.count();
  size_t cpu = 0;
  while (!CPU_ISSET_S(cpu, sizeof allowed.sets, allowed.sets) || place-- > 0) ++cpu;
  clb_resource_limits::AffinityMask one;
  CPU_SET_S(cpu, sizeof one.sets, one.sets);
  sched_setaffinity(0, sizeof one.sets, one.sets);
}
