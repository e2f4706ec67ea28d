// `doctor -- PROGRAM` runs the program once. It then reproduces the program's loader, variables and libraries
// in the probe, one at a time, to find which is at fault.
#pragma once

#include "doctor/doctor.hpp"
#include "doctor/watch.hpp"

namespace clb {

struct ProgramDiagnosis {
  WatchedRun run;
  // What the program's loader was told to load. `runtimes` lists the libraries that it did load.
  IcdList icd_list;
  std::vector<fs::path> runtimes;
  // A sentence on each way in which that is not what other programs get.
  Strings differences;
  // The findings, and what the probe sees with the program's loader and variables.
  Diagnosis diagnosis;
};

ProgramDiagnosis diagnose_program(const DiagnosisTarget& target, const Strings& argv, Reporter& reporter);

}  // namespace clb
