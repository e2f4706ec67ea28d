#include "cli/run_tool.hpp"

#include <cstdio>

#include "cli/context.hpp"
#include "cli/parser.hpp"
#include "ops/session/sudo.hpp"
#include "os/descriptor.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

constexpr int kJsonSchema = 1;

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const fs::filesystem_error& error) {
    return Error("{}: {}", (error.path2().empty() ? error.path1() : error.path2()).string(),
                 error.code().message());
  } catch (const std::exception& error) {
    return Error("unexpected failure: {}", error.what());
  }
}

}  // namespace

int run_tool(const Strings& words) {
  reserve_standard_streams();
  catch_interrupts();
  Console console;
  Json result = Json::object();
  Invocation invocation;
  int status = 0;
  try {
    invocation = parse_command_line(words);
    if (invocation.command == nullptr) return std::fputs(invocation.text.c_str(), stdout) < 0 ? 1 : 0;
    result["command"] = invocation.command->name;
    Context context(invocation.arguments, console, result);
    status = invocation.command->run(context, invocation.arguments);
  } catch (const std::exception&) {
    const Error error = current_error();
    status = static_cast<int>(error.kind);
    result["error"] = {{"message", error.what()}, {"details", error.quotation}, {"hints", error.hints}};
    // A step's error is shown by the run that called sudo.
    if (invocation.command == nullptr || invocation.command->name != kPrivilegedCommand) {
      console.report(error, invocation.command != nullptr && invocation.command->changes_machine);
    }
  }
  console.clear_bar();
  if (asks_for_json(words)) {
    result.update({{"schema", kJsonSchema},
                   {"ok", status == 0},
                   {"warnings", console.warnings()},
                   {"changes", console.changes()}});
    std::puts(json_text(result).c_str());
  }
  // If the result could not be written, the command has failed.
  return (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && status == 0 ? 1 : status;
}

}  // namespace clb
