#include "fetch/client_settings.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/json.hpp"
#include "os/files.hpp"
#include "os/process.hpp"

namespace clb {
namespace {

bool is_allowed_setting(const std::string& key) {
  static const Strings keys = lines(embedded_files().at("recipes/host/conda-settings.txt"));
  return has(keys, key);
}

// The files are filtered as text, since the clients mask passwords when they print their settings. A file in
// another YAML style, such as JSON, is kept whole, so that a mirror is never lost.
std::string allowed_part_of(const std::string& text) {
  std::string kept;
  bool keeping = true;
  for (const auto& line : split(without_byte_order_mark(text), '\n')) {
    const std::string key = line.substr(0, line.find_first_of(": \t"));
    if (is_variable_name(key) && trim(line.substr(key.size())).starts_with(':'))
      keeping = is_allowed_setting(key);
    if (keeping) kept += line + "\n";
  }
  return kept;
}

// `listed` is the client's list of its configuration files. The result keeps that order.
Strings allowed_parts_of_files(const std::string& listed) {
  Strings parts;
  for (std::string file : lines(listed)) {
    if (file.starts_with("==> ") && file.ends_with(" <==")) file = file.substr(4, file.size() - 8);
    if (file.starts_with("~/")) file = variable("HOME").value_or("") + file.substr(1);
    if (const auto text = file.starts_with('/') ? try_read_file(file) : std::nullopt)
      parts.push_back(allowed_part_of(*text));
  }
  return parts;
}

// Both clients also read each setting from CONDA_<KEY>. A variable that a file mentions is kept, since it may
// hold a token.
Environment allowed_variables(const Strings& parts) {
  Environment environment = current_environment();
  std::erase_if(environment, [&](const auto& entry) {
    const std::string& name = entry.first;
    return name == "CONDARC" || name == "MAMBARC" ||
           ((name.starts_with("CONDA_") || name.starts_with("MAMBA_")) &&
            !is_allowed_setting(lowercase(name.substr(name.find('_') + 1))) &&
            !contains(join(parts, "\n"), name));
  });
  return environment;
}

Strings write_parts(const Strings& parts, const fs::path& folder) {
  make_folders(folder);
  Strings files;
  for (const auto& part : parts) {
    files.push_back(folder / fmt::format("{:03}.yml", files.size()));
    write_file(files.back(), part);
  }
  return files;
}

// This is for micromamba, and mamba from 2.0. They list the file of highest priority first, and read only the
// files that they are given.
ClientSettings settings_for_mamba(const std::string& listed, const fs::path& scratch) {
  Strings parts = allowed_parts_of_files(listed);
  // They ignore this variable themselves, and do not start on a host with no certificates.
  const auto certificates = variable("SSL_CERT_FILE");
  parts.push_back(certificates && path_exists(*certificates) ? "ssl_verify: " + json_text(*certificates)
                                                             : "");
  ClientSettings settings{{"--rc-file"}, allowed_variables(parts)};
  append_new(settings.options, write_parts(parts, scratch / "settings"));
  return settings;
}

void link_all_but(const Strings& left_out, const fs::path& from, const fs::path& to) {
  make_folders(to);
  for (const auto& path : list_folder(from)) {
    if (!has(left_out, path.filename().string())) fs::create_symlink(path, to / path.filename());
  }
}

// conda always reads the machine's files and those of its own folder. A variable overrides them.
void override_machines_files(Environment& environment) {
  for (const char* key : {"OFFLINE", "DRY_RUN", "USE_ONLY_TAR_BZ2", "ALWAYS_SOFTLINK"})
    environment[std::string("CONDA_") + key] = "false";
}

// conda lists the file of highest priority last, and has no option to skip any. So it gets a copy of the home
// folder without those files, in which it still finds its logins.
ClientSettings settings_for_conda(const fs::path& client, const std::string& listed,
                                  const fs::path& scratch) {
  const Strings parts = allowed_parts_of_files(listed);
  write_parts(parts, scratch / "settings");
  ClientSettings settings{{}, allowed_variables(parts)};
  const fs::path home = variable("HOME").value_or("/nonexistent");
  link_all_but({".conda", ".condarc", ".config"}, home, scratch / "home");
  link_all_but({"conda"}, variable("XDG_CONFIG_HOME").value_or(home / ".config"), scratch / "home/.config");
  settings.environment["HOME"] = scratch / "home";
  settings.environment.erase("XDG_CONFIG_HOME");
  settings.environment["CONDARC"] = scratch / "settings";
  override_machines_files(settings.environment);
  const ProcessResult caches =
      run({.argv = {client, "config", "--show", "pkgs_dirs"}, .environment = settings.environment});
  for (const auto& line : lines(caches.output)) {
    if (line.starts_with("- /")) settings.other_caches.emplace_back(line.substr(2));
  }
  return settings;
}

ClientSettings settings_for_client(const fs::path& client, const fs::path& scratch) {
  if (const ProcessResult listed = run({.argv = {client, "config", "sources"}}); listed.succeeded())
    return settings_for_mamba(listed.output, scratch);
  if (const ProcessResult listed = run({.argv = {client, "config", "--show-sources"}}); listed.succeeded())
    return settings_for_conda(client, listed.output, scratch);
  // The client cannot read its configuration, and the download will say why.
  return {{}, current_environment()};
}

}  // namespace

ClientSettings download_settings(const fs::path& client, const fs::path& scratch) {
  ClientSettings settings = settings_for_client(client, scratch);
  settings.environment["CONDA_PKGS_DIRS"] = scratch / "packages";
  settings.environment["XDG_CACHE_HOME"] = scratch / "cache";
  return settings;
}

Environment offline_settings(const fs::path& scratch) {
  Environment environment = clean_environment({"LD_LIBRARY_PATH"});
  environment["HOME"] = environment["TMPDIR"] = scratch;
  environment["CONDA_PKGS_DIRS"] = scratch / "packages";
  environment["MAMBA_NO_RC"] = "true";
  override_machines_files(environment);
  return environment;
}

}  // namespace clb
