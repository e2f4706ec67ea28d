// The checks of `doctor`. If a fault would make later checks fail too, its check works around it.
#pragma once

#include <array>

#include "doctor/advice.hpp"
#include "doctor/check_context.hpp"

namespace clb {

void check_install_integrity(CheckContext& context);
// Sets CheckContext::loader, unless none can be used.
void check_loader(CheckContext& context);
// Sets CheckContext::icd_list.
void check_variables(CheckContext& context);
// Fills CheckContext::drivers.
void check_icd_files(CheckContext& context);
void check_each_runtime(CheckContext& context);
void check_runtimes_together(CheckContext& context);
void check_install_visibility(CheckContext& context);
void check_unregistered(CheckContext& context);
void check_program_libraries(CheckContext& context);
void check_default_platform(CheckContext& context);
void check_gpus(CheckContext& context);
void check_development_files(CheckContext& context);
void check_llvm(CheckContext& context);

struct Check {
  void (*run)(CheckContext&);
  bool needs_loader = true;
};

// The checks run in this order.
inline constexpr std::array kChecks{Check{.run = check_install_integrity, .needs_loader = false},
                                    Check{.run = check_loader, .needs_loader = false},
                                    Check{.run = check_variables, .needs_loader = false},
                                    Check{.run = check_icd_files, .needs_loader = false},
                                    Check{.run = check_each_runtime},
                                    Check{.run = check_runtimes_together},
                                    Check{.run = check_install_visibility, .needs_loader = false},
                                    Check{.run = check_unregistered},
                                    Check{.run = check_program_libraries},
                                    Check{.run = check_default_platform},
                                    Check{.run = check_gpus},
                                    Check{.run = check_development_files},
                                    Check{.run = check_llvm, .needs_loader = false}};

// Returns the command that brings headers and libOpenCL.so.
std::string development_files_fix(const CheckContext& context);

// The next four functions are parts of check_each_runtime. This one explains why a driver gave the loader no
// platform.
void explain_missing_platform(CheckContext& context, const Driver& driver);
// Explains why a driver crashed, hung, or failed a kernel.
void explain_failure(CheckContext& context, const Driver& driver, const ProbeFailure& failure);
// Returns whether a resource limit of this shell, such as `ulimit -v`, makes the driver fail. If the limit
// can be raised, it stays raised for the later checks.
bool check_limits(CheckContext& context, const Driver& driver, const Experiment& works,
                  const ProbeFailure& failure);
// Checks the user's kernel cache, for a driver that works with its cache elsewhere. `failure` is how it
// failed with the user's, if it did.
void check_kernel_cache(CheckContext& context, const Driver& driver,
                        const std::optional<ProbeFailure>& failure);

// check_unregistered uses this to learn whether a driver runs a kernel alone, and leaves the others working.
enum class RegistrationTrial { broken, clashes, works };
RegistrationTrial try_adding(const CheckContext& context, Driver& candidate);

}  // namespace clb
