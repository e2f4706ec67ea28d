// Implements --runtime all, which runs each runtime alone and compares speed and correctness in one table.
#pragma once

#include "cli/context.hpp"
#include "verify/conformance.hpp"
#include "verify/junit.hpp"

namespace clb {

struct ComparisonScope {
  bool speed = false;
  Thoroughness answers = Thoroughness::one_kernel_a_kind;
};

struct Comparison {
  // One for each runtime that has a device, or should have.
  std::vector<TestSuite> suites;
  // A line on each runtime that cannot run a plain kernel, and on each timed kernel that failed.
  Strings failed_runs;
  // A line on each kind of known answer that came out wrong.
  Strings wrong_answers;
};

// Prints the table.
Comparison compare_runtimes(Context& context, const Arguments& arguments, const ComparisonScope& scope);

}  // namespace clb
