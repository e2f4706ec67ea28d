#include <unistd.h>

#include <cstring>

#include "base/sha256.hpp"
#include "bundle/os_package.hpp"
#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/stored_build.hpp"
#include "cli/target_option.hpp"
#include "host/cpu.hpp"
#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "plan/origin.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

enum class ExportFormat { bundle, deb, rpm };
Strings enum_spellings(ExportFormat /*tag*/) {
  return {"tar.zst", "deb", "rpm"};
}

ExportFormat export_format(const Arguments& arguments) {
  if (!arguments.flag("--output"))
    throw Error("export needs -o FILE").hint("such as: -o pocl.tar.zst").of_kind(ErrorKind::usage);
  for (const auto& extension : choices_of<ExportFormat>()) {
    if (!lowercase(arguments.text("--output")).ends_with("." + extension)) continue;
    const auto format = parse_enum<ExportFormat>(extension);
    if (format == ExportFormat::bundle && arguments.flag("--revision"))
      throw Error("--revision is for a .deb or an .rpm").of_kind(ErrorKind::usage);
    return format;
  }
  throw Error("{} must end in .tar.zst, .deb or .rpm, which picks the format", arguments.text("--output"))
      .of_kind(ErrorKind::usage);
}

// A bare name means the build in use, however many others the store holds.
Manifest build_to_export(const std::string& text, const Prefix& prefix) {
  const State state = prefix.read_state();
  const Component* active = state.active().find(lowercase(trim(text)));
  if (active != nullptr && !active->is_in_store()) {
    throw Error("{} comes from the package {}, and only a build in the store can be exported",
                active->label(), active->package)
        .hint("clbootstrap install {} --from source", active->name);
  }
  Manifest manifest = active != nullptr ? read_manifest(prefix.store() / active->entry)
                                        : choose_stored_build(text, prefix, "export -o FILE");
  if (const Strings damage = entry_damage(prefix, manifest.entry_name(), CheckDepth::contents);
      !damage.empty()) {
    throw Error("the build {} is damaged: {}", manifest.entry_name(), listing(damage, 3))
        .hint("to make it again: clbootstrap install {}@{}{} --rebuild", manifest.name, manifest.version,
              Origin::of(manifest).traits.from_option);
  }
  return manifest;
}

void refuse_unwritable_output(const fs::path& file) {
  if (path_exists(file) && !fs::is_regular_file(file)) throw Error("{} is not a regular file", file.string());
  if (access((file.parent_path() / "").c_str(), W_OK) != 0)
    throw Error("cannot write to {}: {}", file.parent_path().string(), std::strerror(errno));
}

// `import` checks the CPU and sets the runtime's variables, but a package manager does neither.
void warn_of_package_limits(const Manifest& manifest, Reporter& reporter) {
  if (!manifest.built.cpu.is_portable()) {
    reporter.warn(
        fmt::format("this build is for the CPU {}; the package will install on any, and crash on one "
                    "with fewer features",
                    manifest.built.cpu.text()));
  }
  for (const auto& [name, value] : manifest.runtime.environment)
    reporter.warn(fmt::format("programs need {}={}, which a package cannot set", name, shell_quote(value)));
}

int run_export(Context& context, const Arguments& arguments) {
  const ExportFormat format = export_format(arguments);
  const int revision = arguments.number("--revision", 1).value_or(1);
  const fs::path file = fs::absolute(arguments.text("--output")).lexically_normal();
  refuse_unwritable_output(file);
  const Manifest manifest =
      build_to_export(operands_for_target(context, arguments).front(), context.layout().prefix);
  refuse_redistribution(manifest);
  if (format != ExportFormat::bundle && (manifest.kit || !manifest.depends.empty())) {
    throw Error(
        "{} cannot be a package: only a runtime that depends on no other recipe works without clbootstrap",
        manifest.title)
        .hint("export it as a .tar.zst, for `import`");
  }
  // The packagers label a package with this machine's architecture, and a prefix may be shared with others.
  if (const std::string here = detect_cpu().architecture.name;
      format != ExportFormat::bundle && manifest.needs.architecture != here) {
    throw Error("this build of {} is for {}, but this machine is {}", manifest.title,
                manifest.needs.architecture, here)
        .hint("make the package on a machine that is {}, or export a .tar.zst", manifest.needs.architecture);
  }
  const std::string label =
      fmt::format("{} {} ({})", manifest.title, manifest.version, manifest.built.summary());
  if (format != ExportFormat::bundle) warn_of_package_limits(manifest, context.console());
  context.result().update(
      {{"name", manifest.name},
       {"version", manifest.version},
       {"id", id_of_entry(manifest.entry_name())},
       {"file", file.string()},
       {"format", spelling(format)},
       {"package", format == ExportFormat::bundle ? Json() : Json(os_package_name(manifest))},
       {"dry_run", context.dry_run()}});
  if (context.dry_run()) {
    context.print(fmt::format("{} would be written to {}.", label, file.string()));
    return 0;
  }

  context.console().step("Packing " + label);
  const fs::path folder = context.layout().prefix.store() / manifest.entry_name();
  // Leftovers of a killed export are removed here, since `gc` cannot know where they are.
  for (const auto& left : abandoned_temp_folders(file.parent_path())) remove_abandoned_temp_folder(left);
  // The file is written in the same folder and then renamed, so that it appears whole or not at all.
  const TempFolder scratch(file.parent_path(), ".clbootstrap-");
  const fs::path unfinished = scratch.path() / ("export." + spelling(format));
  if (format == ExportFormat::bundle) pack_bundle(folder, unfinished);
  if (format == ExportFormat::deb) write_deb(folder, revision, unfinished);
  if (format == ExportFormat::rpm) write_rpm(folder, revision, unfinished);
  const std::string digest = sha256_of_file(unfinished);
  sync_path(unfinished);
  rename_durably(unfinished, file);
  context.result().update({{"sha256", digest}, {"size", fs::file_size(file)}});
  context.print(
      fmt::format("Wrote {} ({})\nSHA-256: {}", file.string(), human_size(fs::file_size(file)), digest));
  return 0;
}

}  // namespace

CommandSpec export_command() {
  return {.name = "export",
          .summary = "Write a build as a bundle for `import`, or as a package",
          .operand = {"BUILD", "NAME for the build in use, NAME@VERSION, or an id from `status`", true},
          .options = {{"-o,--output", "FILE", "Its ending picks the format: .tar.zst, .deb or .rpm"},
                      {"--revision", "N", "The package's revision; raise it to upgrade a fleet (default: 1)"},
                      target_option()},
          .run = run_export};
}

}  // namespace clb
