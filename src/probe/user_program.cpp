#include "probe/user_program.hpp"

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/text.hpp"
#include "probe/events.hpp"
#include "probe/kernel_runner.hpp"

namespace clb {
namespace {

std::string contents_of(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::string binary_of(cl_program program) {
  std::size_t size = 0;
  check_call(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
             "clGetProgramInfo");
  std::string binary(size, '\0');
  char* bytes = binary.data();
  if (size > 0)
    check_call(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr),
               "clGetProgramInfo");
  return binary;
}

}  // namespace

void build_user_program(cl_device_id device, bool is_spirv, const std::string& source,
                        const std::string& options, const std::string& binary_file) {
  const KernelRunner runner(device);
  enter_stage("build");
  const auto program =
      is_spirv ? runner.build_spirv(contents_of(source), options) : runner.build(source, options);
  const std::string names = info_text(
      [&](auto... rest) { return clGetProgramInfo(program.get(), CL_PROGRAM_KERNEL_NAMES, rest...); });
  emit({{"build_log", runner.build_log(program.get())}, {"kernels", without(split(names, ';'), {""})}});

  // PoCL makes machine code only when the binary is asked for, or when a kernel is first enqueued. Our build
  // does so for the binary only if this variable is set.
  setenv("POCL_BINARY_SPECIALIZE_WG", "", 0);
  enter_stage("link");
  const std::string binary = binary_of(program.get());
  if (!(std::ofstream(binary_file, std::ios::binary) << binary << std::flush))
    throw Error("cannot write {}: {}", binary_file, std::strerror(errno));
}

}  // namespace clb
