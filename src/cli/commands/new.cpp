#include <fcntl.h>

#include <cctype>
#include <cstring>
#include <map>

#include "base/embedded.hpp"
#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// Whether it is one of CMake's own targets, something else that CMake keeps in a build folder, or a device
// name of Windows.
bool is_reserved_name(const std::string& name) {
  static const Strings reserved = words(
      "all all_build clean cmake_check_build_system cmake_force cmakefiles codegen default_target depend "
      "edit_cache help install list_install_components makefile package package_source preinstall "
      "rebuild_cache run_tests test testing zero_check debug release minsizerel relwithdebinfo aux con nul "
      "prn");
  const bool is_port = name.size() == 4 && (name.starts_with("com") || name.starts_with("lpt")) &&
                       parse_integer(name.substr(3));
  return is_port || has(reserved, name);
}

// The name is in lower case, so that it cannot be one of CMake's keywords.
std::string project_name_for(const fs::path& folder) {
  constexpr std::size_t kMaxLength = 48;
  const fs::path whole = (fs::absolute(folder) / "").lexically_normal().parent_path();
  std::string name = lowercase(whole.filename().string()).substr(0, kMaxLength);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, ' ');
  name = join(words(name), "_");
  name.erase(0, name.find_first_not_of("-_"));
  if (name.empty()) return "starter";
  return is_reserved_name(name) ? name + "_app" : name;
}

// Each spelling is also the name of a folder in templates/.
enum class Language { c, cpp };
Strings enum_spellings(Language /*tag*/) {
  return {"c", "cpp"};
}

using ProjectFiles = std::map<fs::path, std::string>;

ProjectFiles project_files(const fs::path& folder, Language language, const std::string& name) {
  ProjectFiles files;
  for (const auto& [embedded_name, text] : embedded_files()) {
    const fs::path path(embedded_name);
    if (path.parent_path() == "templates/common" || path.parent_path() == "templates/" + spelling(language))
      files[folder / path.filename()] = replace_all(std::string(text), "@NAME@", name);
  }
  return files;
}

void require_room_for(const ProjectFiles& files, const fs::path& folder) {
  if (path_exists(folder) && !fs::is_directory(folder))
    throw Error("{} exists, and is not a folder", folder.string()).hint("choose another name");
  Strings taken;
  for (const auto& file : files) {
    if (path_exists(file.first)) taken.push_back(file.first.filename());
  }
  if (!taken.empty()) {
    throw Error("{} already has {}", folder.string(), listing(taken))
        .hint("no file is ever overwritten, so choose another folder");
  }
  if (const int write_error = write_errno(folder); write_error != 0)
    throw Error("cannot write to {}: {}", folder.string(), std::strerror(write_error));
}

// CMake's own checks and makefiles fail on these characters, whatever the project.
void warn_of_awkward_path(const fs::path& folder, Console& console) {
  const std::string path = fs::absolute(folder);
  for (const char* part : {"\"", ";", "\\", ":", "[", "${", "$<", "\n"}) {
    if (contains(path, part))
      return console.warn(fmt::format("CMake may fail to build in {}, because the path has {} in it", path,
                                      shell_quote(part)));
  }
}

// Creates all the files or none. They are the user's own, so the umask decides their modes.
void create_project(const ProjectFiles& files, const fs::path& folder) {
  std::vector<fs::path> created;
  try {
    for (const auto& missing : missing_folders(folder)) {
      if (fs::create_directory(missing)) created.push_back(missing);
    }
    for (const auto& [path, text] : files) {
      const Descriptor file(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
      created.push_back(path);
      file.write(text);
    }
  } catch (const std::exception&) {
    std::error_code ignored;
    for (; !created.empty(); created.pop_back()) fs::remove(created.back(), ignored);
    throw;
  }
}

Strings next_commands(const std::string& tool, const fs::path& folder, const std::string& name) {
  const std::string run = tool + " run -- ";
  Strings commands{run + "cmake -S . -B build", run + "cmake --build build",
                   run + "ctest --test-dir build --output-on-failure", run + "build/" + name};
  if (folder.lexically_normal() != ".") {
    const fs::path operand = folder.string().starts_with('-') ? "." / folder : folder;
    commands.insert(commands.begin(), "cd " + shell_quote(operand.string()));
  }
  return commands;
}

int run_new(Context& context, const Arguments& arguments) {
  const fs::path folder = arguments.operands.front();
  if (folder.empty()) throw Error("the folder's name is empty").of_kind(ErrorKind::usage);
  const auto language = arguments.choice<Language>("--lang");
  const std::string name = project_name_for(folder);
  const ProjectFiles files = project_files(folder, language, name);
  require_room_for(files, folder);
  warn_of_awkward_path(folder, context.console());
  const std::string tool = context.tool_command();
  const Strings commands = next_commands(tool, folder, name);

  if (!context.dry_run()) create_project(files, folder);
  Strings paths;
  for (const auto& file : files) paths.push_back(file.first);
  context.result().update({{"dry_run", context.dry_run()},
                           {"folder", fs::absolute(folder).string()},
                           {"name", name},
                           {"language", spelling(language)},
                           {"files", paths},
                           {"next", commands}});
  context.print(fmt::format("{} the {} project {}:\n{}", context.dry_run() ? "Would create" : "Created",
                            language == Language::c ? "C" : "C++", name, indented(join(paths, "\n"), "  ")));
  if (context.dry_run()) return 0;
  context.print(
      fmt::format("It needs a compiler, CMake, make, and what `{} install pocl sdk` provides.\n"
                  "To build, test and run it:\n{}",
                  tool, indented(join(commands, "\n"), "  ")));
  return 0;
}

}  // namespace

CommandSpec new_command() {
  return {.name = "new",
          .summary = "Create a small CMake project that runs a kernel",
          .operand = {"DIR", "Its folder, which also gives it its name", true},
          .options = {{"--lang", "LANGUAGE", "The program's language (default: c)", choices_of<Language>()}},
          .run = run_new,
          .changes_machine = true};
}

}  // namespace clb
