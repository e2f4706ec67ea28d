// `doctor -- PROGRAM`: runs it once, and then stages in the probe what its process had, a part at a time.
#pragma once

#include "doctor/doctor.hpp"
#include "doctor/watch.hpp"

namespace clb {

struct ProgramDiagnosis {
  WatchedRun run;
  // What its loader was told to load, and the libraries of those that it did.
  LoaderView view;
  std::vector<fs::path> runtimes;
  // A sentence on each way in which that is not what other programs get.
  Strings differences;
  // With what a program that is staged like it sees.
  Diagnosis diagnosis;
};

ProgramDiagnosis diagnose_program(const Patient& patient, const Strings& argv, Reporter& reporter);

}  // namespace clb
