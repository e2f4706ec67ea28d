#pragma once

#include "verify/probe.hpp"

namespace clb {

// --platform and --device. Each is a part of the name in any letter case, or the index that `info` shows;
// a device may also be named by its type. Empty matches all.
struct Selection {
  std::string platform;
  std::string device;

  bool narrows() const { return !platform.empty() || !device.empty(); }
  // `--platform "x" and --device "y"`
  std::string text() const;
};

// What matches, with its indices unchanged. With a device named, a platform that has no such device goes too.
std::vector<Platform> select_platforms(const Survey& survey, const Selection& selection);

}  // namespace clb
