#pragma once

#include "verify/probe.hpp"

namespace clb {

// --platform and --device. Each is a part of the name in any letter case, or the index that `info` shows;
// a device may also be named by its type. Empty matches all.
struct Selection {
  std::string platform;
  std::string device;

  bool narrows() const { return !platform.empty() || !device.empty(); }
  // Returns a text such as `--platform "x" and --device "y"`.
  std::string text() const;
};

// Returns what matches, with its indices unchanged. If a device is selected, platforms without such a device
// are left out.
std::vector<Platform> select_platforms(const Enumeration& enumeration, const Selection& selection);

}  // namespace clb
