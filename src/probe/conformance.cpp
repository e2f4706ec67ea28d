#include "probe/conformance.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "base/embedded.hpp"
#include "probe/events.hpp"
#include "probe/kernel_runner.hpp"
#include "probe/known_answers.hpp"

namespace clb {
namespace {

// Captures what kernels print while this object lives.
class CapturedOutput {
 public:
  CapturedOutput() { dup2(file_, STDOUT_FILENO); }
  ~CapturedOutput() {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    close(file_);
  }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;

  std::string text() const {
    std::fflush(stdout);
    std::string start(4096, '\0');
    start.resize(static_cast<std::size_t>(std::max<ssize_t>(pread(file_, start.data(), start.size(), 0), 0)));
    return start;
  }

 private:
  int file_ = memfd_create("printed", MFD_CLOEXEC);
};

void check_answer(const KernelRunner& runner, cl_program program, const known::Answer& answer) {
  constexpr int kLength = 4 * known::kItems;
  emit({{"kernel", answer.kernel}});
  enter_stage("run");
  std::vector<cl_int> inputs;
  inputs.reserve(kLength);
  for (int i = 0; i < kLength; ++i) inputs.push_back(known::in(i));
  std::vector<cl_int> results(kLength, 0);
  const auto in = runner.buffer(inputs);
  const auto out = runner.buffer(results);
  const Kernel kernel(program, answer.kernel);
  kernel.set_arguments(out, out, in, cl_int{known::kN}, known::kWeights);

  const CapturedOutput output;
  runner.launch(kernel, answer.range, answer.group);
  runner.read(out, results);
  check_call(clFinish(runner.queue()), "clFinish");

  enter_stage("compare");
  for (int i = 0; i < kLength; ++i) {
    const int expected = i < answer.length ? answer.element(i) : 0;
    if (const int result = results[static_cast<std::size_t>(i)]; result != expected)
      throw Error("element {} is {}, but should be {}", i, result, expected);
  }
  if (!answer.printed.empty() && output.text() != answer.printed)
    throw Error("it printed other text than it should")
        .quoting(output.text() + "in place of\n" + answer.printed);
}

// Returns why the device cannot run this kind of test, or an empty text.
std::string why_unsupported(cl_device_id device, const known::Kind& kind) {
  const std::string language = device_text(device, CL_DEVICE_OPENCL_C_VERSION);
  if (!language.starts_with("OpenCL C ") || language < "OpenCL C 1.2") return "the device lacks OpenCL C 1.2";
  if (device_value<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE).value_or(0) < known::kGroup)
    return fmt::format("the device has no work-groups of {}", known::kGroup);
  if (!kind.extension.empty() && !has_extension(device, kind.extension))
    return "the device lacks " + kind.extension;
  if (kind.feature != 0 && device_value<cl_ulong>(device, kind.feature).value_or(0) == 0)
    return fmt::format("the device lacks {}", kind.feature_name);
  if (kind.needs_newer_language && device_text(device, CL_DEVICE_VERSION) < "OpenCL 2")
    return "the device lacks OpenCL 2.0";
  return "";
}

void check_kernels(const KernelRunner& runner, const std::string& name, const known::Kind& kind,
                   bool all_kernels) {
  const auto source_of = [](const std::string& file) {
    return std::string(embedded_files().at("kernels/known_answers/" + file + ".cl"));
  };
  std::string options = fmt::format("-w -DITEMS={} -DGROUP={}", known::kItems, known::kGroup);
  if (kind.needs_newer_language)
    options +=
        device_text(runner.device(), CL_DEVICE_VERSION) < "OpenCL 3" ? " -cl-std=CL2.0" : " -cl-std=CL3.0";
  enter_stage("build");
  const auto program = runner.build(source_of("common") + source_of(name), options);
  for (const auto& answer : kind.answers) {
    check_answer(runner, program.get(), answer);
    if (!all_kernels) break;
  }
}

}  // namespace

void check_known_answers(const Strings& kinds, bool all_kernels, cl_device_id device) {
  std::optional<KernelRunner> shared;
  for (const auto& name : kinds) {
    const known::Kind& kind = known::kinds().at(name);
    const std::string reason = why_unsupported(device, kind);
    if (reason.empty() && !shared) shared.emplace(device);
    emit({{"kind", name}, {"unsupported", reason}});
    if (!reason.empty() || !shared) continue;
    if (!kind.answers.empty()) check_kernels(*shared, name, kind, all_kernels);
    for (const auto& scenario : kind.scenarios) {
      emit({{"kernel", scenario.name}});
      enter_stage("run");
      // After a failed command, a runtime may give up the whole context.
      scenario.run(KernelRunner(device));
    }
  }
}

}  // namespace clb
