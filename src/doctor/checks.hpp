// The checks. Each sets what it finds wrong to one side, so that later ones do not report its consequences.
#pragma once

#include <array>

#include "doctor/advice.hpp"
#include "doctor/examination.hpp"

namespace clb {

void check_own_install(Examination& exam);
// Sets Examination::loader, unless none can be used.
void check_loader(Examination& exam);
// Sets Examination::view.
void check_variables(Examination& exam);
// Fills Examination::drivers.
void check_icd_files(Examination& exam);
void check_each_runtime(Examination& exam);
void check_runtimes_together(Examination& exam);
void check_own_in_view(Examination& exam);
void check_unregistered(Examination& exam);
void check_surroundings(Examination& exam);
void check_default_platform(Examination& exam);
void check_gpus(Examination& exam);
void check_development_files(Examination& exam);
void check_llvm(Examination& exam);

struct Check {
  void (*run)(Examination&);
  bool needs_loader = true;
};

// In the order in which they run.
inline constexpr std::array kChecks{
    Check{check_own_install, false}, Check{check_loader, false}, Check{check_variables, false},
    Check{check_icd_files, false},   Check{check_each_runtime},  Check{check_runtimes_together},
    Check{check_own_in_view, false}, Check{check_unregistered},  Check{check_surroundings},
    Check{check_default_platform},   Check{check_gpus},          Check{check_development_files},
    Check{check_llvm, false}};

// The command that brings headers and libOpenCL.so.
std::string development_cure(const Examination& exam);

// Parts of check_each_runtime.
// For a driver that gave the loader no platform.
void explain_missing_platform(Examination& exam, const Driver& driver);
// For one that crashed, hung, or failed a kernel.
void explain_failure(Examination& exam, const Driver& driver, const ProbeFailure& failure);
// For one that fails. Returns whether a limit of this shell, such as `ulimit -v`, is to blame. If it can be
// lifted, it is from then on.
bool check_limits(Examination& exam, const Driver& driver, const Experiment& works,
                  const ProbeFailure& failure);
// For a driver that works with a cache elsewhere. `failure` is how it fared under those options.
void check_kernel_cache(Examination& exam, const Driver& driver, const std::optional<ProbeFailure>& failure);

// Part of check_unregistered: whether the driver runs a kernel alone, and leaves the others working.
enum class Admission { useless, clashes, welcome };
Admission try_adding(const Examination& exam, Driver& newcomer);

}  // namespace clb
