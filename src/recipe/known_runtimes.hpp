// The table in recipes/host/runtimes.toml, which explains each field.
#pragma once

#include <map>

#include "base/text.hpp"

namespace clb {

struct VariableSetting {
  std::string variable;
  std::string value;
};

struct KnownRuntime {
  std::string title;
  Strings libraries;
  std::string icd;
  Strings folders;
  bool hardware = false;
  Strings pci_vendors;
  Strings nodes;
  std::string needed_node;
  std::string needed_node_command;
  VariableSetting enable;
  VariableSetting cache;
  std::string threads;
  bool optional_icd = false;
  bool replaceable = false;
  std::map<std::string, std::string> packages;
};

struct RuntimeTable {
  Strings library_folders;
  Strings stray_icd_files;
  Strings clashing_libraries;
  std::vector<KnownRuntime> runtimes;

  // Finds the runtime by its library's file name. Returns null if it is not in the table.
  const KnownRuntime* recognise(const std::string& file_name) const;
};

const RuntimeTable& known_runtimes();

}  // namespace clb
