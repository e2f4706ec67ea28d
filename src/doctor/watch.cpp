#include "doctor/watch.hpp"

#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/preload.hpp"
#include "verify/probe.hpp"

namespace clb {
namespace {

constexpr const char* kWatcherName = "clbootstrap-watcher.so";
constexpr std::size_t kLinkerLogLimit = std::size_t{256} << 20U;

std::optional<std::string> text_after(const std::string& line, std::string_view label) {
  const auto at = line.find(label);
  return at == std::string::npos ? std::nullopt : std::optional(line.substr(at + label.size()));
}

bool is_loader_name(const fs::path& file) {
  return file.filename().string().starts_with("libOpenCL");
}

// Splits the log at each exec, since one log covers every program that a process ran. A program's libraries
// are all searched for before any is initialised, and the dynamic linker is initialised first.
Strings programs_in_log(const std::string& log) {
  Strings programs{""};
  std::string searches;
  for (const auto& line : lines(log)) {
    searches += line + "\n";
    if (!contains(line, "calling init: ") && !contains(line, "initialize program: ")) continue;
    if (contains(line, "/ld-linux") || contains(line, "/ld64.so")) programs.emplace_back();
    programs.back() += std::exchange(searches, "");
  }
  programs.back() += searches;
  return programs;
}

WatchedProcess read_program_log(const std::string& log, Strings& loaders_asked_for) {
  WatchedProcess process{.libraries = libraries_in_log(log)};
  bool seeks_loader = false;
  for (const auto& line : lines(log)) {
    if (const auto request = text_after(line, "find library=")) {
      const std::string name = request->substr(0, request->find(" ["));
      seeks_loader = is_loader_name(name);
      if (seeks_loader) append_new(loaders_asked_for, Strings{name});
    } else if (seeks_loader && contains(line, "search cache=")) {
      process.loader_found_by = "the dynamic linker's cache";
    } else if (const auto source = text_after(line, "\t\t("); source && seeks_loader) {
      process.loader_found_by = source->substr(0, source->size() - 1);
    } else if (const auto program = text_after(line, "initialize program: ")) {
      process.program = *program;
    }
  }
  const auto loader = std::ranges::find_if(process.libraries, is_loader_name);
  if (loader != process.libraries.end()) process.loader = real_path(*loader);
  return process;
}

// Returns the process's variables, without those that we added to watch it. A loader that reads no variable
// leaves no record, and then our own are returned.
Environment variables_of(const fs::path& log) {
  Environment own = current_environment();
  const auto record = try_read_file(log.string() + ".variables");
  if (!record) return own;
  Environment environment;
  for (const auto& entry : split(*record, '\0')) {
    if (const auto equals = entry.find('='); equals != std::string::npos)
      environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  Strings preloaded = words(replace_all(environment["LD_PRELOAD"], ":", " "));
  std::erase_if(preloaded, [](const std::string& file) { return file.ends_with(kWatcherName); });
  environment["LD_PRELOAD"] = join(preloaded, " ");
  if (preloaded.empty()) environment.erase("LD_PRELOAD");
  environment.erase("LD_DEBUG");
  environment.erase("LD_DEBUG_OUTPUT");
  return environment;
}

}  // namespace

std::vector<fs::path> libraries_in_log(const std::string& log) {
  std::vector<fs::path> libraries;
  for (const auto& line : lines(log)) {
    const auto file = text_after(line, "calling init: ");
    if (file && !file->ends_with(kWatcherName)) libraries.push_back(fs::absolute(*file).lexically_normal());
  }
  return libraries;
}

WatchedRun watch_program(const Strings& argv, std::chrono::seconds timeout) {
  const TempFolder logs;
  Environment environment = current_environment();
  const Preload preload({helper_file(kWatcherName)}, environment);
  environment["LD_DEBUG"] = "libs";
  environment["LD_DEBUG_OUTPUT"] = logs.path() / "log";
  // AddressSanitizer would refuse to run behind a preloaded library.
  environment.emplace("ASAN_OPTIONS", "verify_asan_link_order=0");
  WatchedRun watched{run({.argv = argv, .environment = environment, .timeout = timeout})};

  std::vector<fs::path> files = list_folder(logs.path());
  std::erase_if(files, [](const fs::path& file) { return file.extension() == ".variables"; });
  std::ranges::stable_sort(files, {}, [](const fs::path& file) {
    return std::pair{path_exists(file.string() + ".variables"), fs::last_write_time(file)};
  });
  for (const auto& file : files) {
    for (const auto& log : programs_in_log(try_read_file(file, kLinkerLogLimit).value_or(""))) {
      WatchedProcess process = read_program_log(log, watched.loaders_not_found);
      if (process.loader.empty()) continue;
      process.environment = variables_of(file);
      watched.process = std::move(process);
    }
  }
  if (watched.process) watched.loaders_not_found.clear();
  return watched;
}

}  // namespace clb
