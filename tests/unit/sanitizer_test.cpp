// Each fault happens in the layers' own code, so these fail if that is compiled without a sanitizer.
#ifdef CLBOOTSTRAP_SANITIZED

#include <cstring>

#include "bundle/manifest.hpp"
#include "support.hpp"

namespace clb {

TEST(SanitizerDeathTest, AReadPastTheEndIsFatal) {
  const std::vector<char> letters(8, 'a');
  EXPECT_DEATH(is_variable_name({letters.data(), letters.size() + 1}),
               "AddressSanitizer: heap-buffer-overflow");
}

TEST(SanitizerDeathTest, UndefinedBehaviourIsFatal) {
  Provenance provenance;
  std::memset(&provenance.tested, 2, 1);
  EXPECT_DEATH(provenance.summary(), "manifest.cpp.*runtime error: load of value 2");
}

}  // namespace clb

#endif
