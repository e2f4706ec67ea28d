#include "tools.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace clbootstrap {
using namespace llvm;

namespace {

std::string lowercase_setting(const char* name) {
  const char* setting = std::getenv(name);
  return StringRef(setting != nullptr ? setting : "").trim().lower();
}

bool is_switched_on(const char* name) {
  const std::string setting = lowercase_setting(name);
  return !setting.empty() && setting != "0";
}

unsigned read_checks() {
  constexpr unsigned kUsual =
      CLB_CHECK_MEMORY | CLB_CHECK_RACES | CLB_CHECK_BARRIERS | CLB_CHECK_UNINITIALISED;
  if (!is_switched_on("POCL_SANITIZE")) return 0;
  const std::string setting = lowercase_setting("POCL_SANITIZE");
  SmallVector<StringRef, 4> names;
  SplitString(setting, names, ", \t");
  unsigned checks = 0;
  for (const StringRef name : names) {
    const unsigned named = StringSwitch<unsigned>(name)
                               .Case("memory", CLB_CHECK_MEMORY)
                               .Case("races", CLB_CHECK_RACES)
                               .Case("barriers", CLB_CHECK_BARRIERS)
                               .Case("uninitialised", CLB_CHECK_UNINITIALISED)
                               .Case("same-writes", CLB_CHECK_RACES | CLB_CHECK_SAME_WRITES)
                               .Case("all", kUsual)
                               .Default(0);
    // A misspelt name must not pass for a clean run.
    if (named == 0) errs() << "PoCL: POCL_SANITIZE: '" << name << "' is no kind of check, so all are on\n";
    checks |= named != 0 ? named : kUsual;
  }
  return checks;
}

}  // namespace
}  // namespace clbootstrap

const struct clbootstrap_tools* clbootstrap_tools() {
  static const struct clbootstrap_tools tools = {clbootstrap::read_checks(),
                                                 clbootstrap::is_switched_on("POCL_DEBUG_KERNELS"),
                                                 clbootstrap::is_switched_on("POCL_PROFILE_KERNELS")};
  return &tools;
}
