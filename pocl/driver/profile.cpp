#include "profile.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace clb_profile {
namespace {

// A kernel's name, and its remarks, which may differ from one work-group size to another.
using Name = std::pair<std::string, std::string>;

struct Totals {
  uint64_t launches = 0, compile_nanoseconds = 0, run_nanoseconds = 0;
};

std::mutex totals_mutex;

std::map<Name, Totals>& totals() {
  static auto* const all = new std::map<Name, Totals>;
  return *all;
}

void print_table() {
  const std::lock_guard<std::mutex> guard(totals_mutex);
  std::vector<std::pair<Name, Totals>> rows(totals().begin(), totals().end());
  std::sort(rows.begin(), rows.end(), [](const auto& first, const auto& second) {
    return first.second.run_nanoseconds > second.second.run_nanoseconds;
  });
  int width = sizeof "kernel" - 1;
  for (const auto& [name, sums] : rows) width = std::max(width, static_cast<int>(name.first.size()));
  std::fprintf(stderr, "%-*s  launches     time (ms)  compile (ms)  work-items at a time\n", width, "kernel");
  for (const auto& [name, sums] : rows) {
    const int used = std::fprintf(stderr, "%-*s  %8" PRIu64 "  %12.3f  %12.1f  ", width, name.first.c_str(),
                                  sums.launches, static_cast<double>(sums.run_nanoseconds) / 1e6,
                                  static_cast<double>(sums.compile_nanoseconds) / 1e6);
    std::istringstream lines(name.second.empty() ? "1" : name.second);
    int indent = 0;
    for (std::string line; std::getline(lines, line); indent = used)
      std::fprintf(stderr, "%*s%s\n", indent, "", line.c_str());
  }
}

}  // namespace
}  // namespace clb_profile

void clb_profile_launch(const char* kernel, const char* remarks, uint64_t compile_nanoseconds,
                        uint64_t run_nanoseconds) {
  const std::lock_guard<std::mutex> guard(clb_profile::totals_mutex);
  if (clb_profile::totals().empty()) std::atexit(clb_profile::print_table);
  clb_profile::Totals& sums = clb_profile::totals()[{kernel, remarks != nullptr ? remarks : ""}];
  ++sums.launches;
  sums.compile_nanoseconds += compile_nanoseconds;
  sums.run_nanoseconds += run_nanoseconds;
}
