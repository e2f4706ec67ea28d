#pragma once

#include "os/process.hpp"
#include "os/temp_folder.hpp"

namespace clb {

// Makes a command for apt or dpkg that asks no questions, prints English and uses the caller's proxies.
Command apt_command(Strings argv, const Strings& more_arguments = {});

// Package lists in a temporary folder, so that asking needs no root and leaves the host's apt untouched.
class PrivateAptLists {
 public:
  // Downloads the lists of `sources_line`, or with none, of the host's own sources.
  explicit PrivateAptLists(const std::string& sources_line = "");

  // Returns the options that point an apt program at these lists.
  const Strings& options() const { return options_; }

 private:
  TempFolder folder_;
  Strings options_;
};

}  // namespace clb
