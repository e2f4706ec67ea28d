// What `doctor` prints, as text and as JSON.
#pragma once

#include "cli/context.hpp"
#include "doctor/program.hpp"

namespace clb {

Json findings_json(const std::vector<Finding>& findings, const DiagnosisTarget& target);
void show_diagnosis(const Context& context, const Diagnosis& diagnosis, const DiagnosisTarget& target);
void show_program_diagnosis(const Context& context, const ProgramDiagnosis& diagnosed,
                            const DiagnosisTarget& target);

}  // namespace clb
