#pragma once

#include "verify/probe.hpp"

namespace clb {

struct TestSuite {
  std::string name;
  std::vector<CheckResult> checks;
};

// Returns the JUnit XML that CI systems read.
std::string junit_report(const std::vector<TestSuite>& suites);

}  // namespace clb
