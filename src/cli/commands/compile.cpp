#include <csignal>
#include <cstring>

#include "cli/commands/commands.hpp"
#include "cli/compile_target.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "verify/compilation.hpp"
#include "verify/diagnostics.hpp"
#include "verify/kernel_source.hpp"

namespace clb {
namespace {

// clBuildProgram takes one string. Double quotes keep spaces in a word, and nothing escapes a quote.
std::string build_options_from(const Arguments& arguments) {
  Strings options;
  for (std::string text : arguments.all("--options")) {
    // PoCL splits at spaces alone.
    std::ranges::replace_if(
        text, [](char letter) { return letter == '\t' || letter == '\r' || letter == '\n'; }, ' ');
    if (trim(text).empty()) continue;
    if (const std::string last = words(text).back(); last == "-D" || last == "-I")
      throw Error("--options ends in {}, which needs a value", last).of_kind(ErrorKind::usage);
    if (std::ranges::count(text, '"') % 2 != 0)
      throw Error("--options has a double quote that is not closed: {}", text).of_kind(ErrorKind::usage);
    options.push_back(trim(text));
  }
  for (const auto& macro : arguments.all("-D")) {
    if (macro.find_first_of("\"\t\r\n") != std::string::npos) {
      throw Error("OpenCL's options cannot carry the double quote, tab or line break in -D {}",
                  shell_quote(macro))
          .hint("define it in the source or in a header")
          .of_kind(ErrorKind::usage);
    }
    options.push_back(contains(macro, " ") ? fmt::format("-D \"{}\"", macro) : "-D" + macro);
  }
  return join(options, " ");
}

// A symlink is resolved, so that the binary replaces its target and the link stays.
fs::path binary_destination(const fs::path& output, const fs::path& source) {
  fs::path real = real_path(fs::absolute(output));
  std::error_code ignored;
  if (fs::equivalent(real, source, ignored) || fs::equivalent(temporary_name(real), source, ignored) ||
      has(Strings{".cl", ".h", ".spv"}, lowercase(real.extension().string()))) {
    throw Error("-o {} names a source file", output.string())
        .hint("give the binary another name, such as {}.bin", source.stem().string())
        .of_kind(ErrorKind::usage);
  }
  if (!real.has_filename() || (path_exists(real) && !fs::is_regular_file(real)))
    throw Error("cannot write {}: it is not a regular file", output.string());
  if (const int write_error = fs::is_directory(real.parent_path()) ? write_errno(real.parent_path()) : ENOENT)
    throw Error("cannot write {}: {}", output.string(), std::strerror(write_error));
  return real;
}

Error compile_error(Context& context, const fs::path& source, const ProbeFailure& failure,
                    const CompilerReport& report) {
  const auto errors = std::ranges::count(report.diagnostics, "error", &Diagnostic::severity);
  if (errors > 0)
    return Error("{} has {}", source.string(), counted(static_cast<std::size_t>(errors), "error"));
  Error error = Error("compiling {} failed {}", source.string(), failure.text()).quoting(failure.log);
  if (failure.timed_out) return std::move(error).hint("to wait longer, pass --timeout SECONDS");
  if (failure.stage == Stage::link && failure.signal == SIGSEGV)
    error.hints.emplace_back("look for recursion, which OpenCL C forbids and which can crash a compiler");
  if (failure.stage == Stage::build && !report.text.empty()) return error;
  return std::move(error).hint("to see whether the runtime is at fault: {} doctor", context.tool_command());
}

int run_compile(Context& context, const Arguments& arguments) {
  const fs::path source = arguments.operands.front();
  if (source.empty()) throw Error("the file's name is empty").of_kind(ErrorKind::usage);
  const bool is_spirv = is_spirv_file(source);
  if (is_spirv && (arguments.flag("-D") || arguments.flag("-I")))
    throw Error("-D and -I mean nothing for SPIR-V, which is past the preprocessor")
        .of_kind(ErrorKind::usage);
  const CompileRequest request{is_spirv ? fs::absolute(source).string() : program_including(source),
                               build_options_from(arguments), arguments.all("-I"), is_spirv};
  const std::string output = arguments.text("--output");
  const fs::path destination = output.empty() ? fs::path() : binary_destination(output, source);

  // The probe gets an empty kernel cache, since PoCL repeats no warnings for a program that it finds cached.
  const ProbeSetup setup(context, arguments);
  const auto [platform, device] = choose_compile_target(context, arguments, setup, is_spirv);
  const Compilation compilation = compile_program(setup.options(), platform, device, request);
  const CompilerReport report = read_compiler_log(compilation.log, source);

  context.result().update({{"file", source.string()},
                           {"device",
                            {{"platform", platform.name},
                             {"platform_index", platform.index},
                             {"name", device.name},
                             {"index", device.index},
                             {"type", device.type}}},
                           {"log", compilation.log},
                           {"diagnostics", report.diagnostics},
                           {"kernels", compilation.kernels},
                           {"output", nullptr}});
  if (!report.text.empty()) context.console().say(report.text);
  if (compilation.failure) throw compile_error(context, source, *compilation.failure, report);
  if (compilation.kernels.empty()) context.console().warn(source.string() + " defines no kernel");
  context.print(fmt::format("Compiled {} for {} ({}){}", source.string(), device.name, platform.name,
                            compilation.kernels.empty() ? "" : ": " + listing(compilation.kernels, 8)));
  if (output.empty()) return 0;

  if (compilation.binary.empty()) throw Error("{} gives no binary for this program", platform.name);
  if (!context.dry_run()) {
    write_durably(destination, compilation.binary);
    context.result()["output"] = output;
  }
  context.print(fmt::format("{} {} ({})", context.dry_run() ? "Would write" : "Wrote", output,
                            human_size(compilation.binary.size())));
  return 0;
}

}  // namespace

CommandSpec compile_command() {
  return {.name = "compile",
          .summary = "Build a file of OpenCL C or SPIR-V, and show its errors and warnings",
          .operand = {"FILE", "The kernels' source", true},
          .options = with_device_options(
              {{.spellings = "--options",
                .value_name = "TEXT",
                .help = "Options for clBuildProgram. -cl-... and -Werror may also stand alone",
                .repeatable = true,
                .bare_values = {"-cl-", "-Werror"}},
               {"-D", "NAME=VALUE", "Define a macro", {}, true},
               {"-I", "DIR", "Look for headers here too", {}, true},
               {"-o,--output", "FILE", "Write a binary for clCreateProgramWithBinary"}}),
          .run = run_compile};
}

}  // namespace clb
