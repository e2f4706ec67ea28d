#include "switches.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <set>

#include "tools.h"

namespace clbootstrap {
using namespace llvm;

namespace {

SmallVector<StringRef, 16> switch_names() {
  enum { kAlways, kSkippable };
  SmallVector<StringRef, 16> names;
#define PASS(stage, name, function, kind) names.append(kind, name);
#define SWITCH(name) names.push_back(name);
#include "passes/list.def"
  return names;
}

std::set<std::string, std::less<>> read_skipped_passes() {
  const char* setting = std::getenv("POCL_SKIP_PASSES");
  std::string text = StringRef(setting != nullptr ? setting : "").lower();
  std::replace(text.begin(), text.end(), '_', '-');
  SmallVector<StringRef, 4> names;
  SplitString(text, names, ", \t\r\n");

  std::set<std::string, std::less<>> skipped;
  for (const StringRef name : names) {
    if (is_contained(switch_names(), name))
      skipped.insert(name.str());
    else
      errs() << "PoCL: POCL_SKIP_PASSES: ignoring '" << name << "', which is none of "
             << join(switch_names(), ", ") << "\n";
  }
  return skipped;
}

// Read once, so that the key and the passes agree. Never freed: a kernel may compile while the process exits.
const std::set<std::string, std::less<>>& skipped_passes() {
  static const auto* skipped = new std::set<std::string, std::less<>>(read_skipped_passes());
  return *skipped;
}

}  // namespace

bool is_skipped(std::string_view name) {
  return skipped_passes().count(name) != 0;
}

}  // namespace clbootstrap

const char* clbootstrap_compiler_key() {
  static const auto* key = [] {
    auto* text = new std::string(CLBOOTSTRAP_BUILD_ID);
    for (const std::string& name : clbootstrap::skipped_passes()) *text += "-no-" + name;
    const struct clbootstrap_tools& tools = *clbootstrap_tools();
    if (tools.checks != 0) *text += "-checks" + std::to_string(tools.checks);
    if (tools.debug) *text += "-debug";
    if (tools.profile) *text += "-profile";
    return text;
  }();
  return key->c_str();
}
