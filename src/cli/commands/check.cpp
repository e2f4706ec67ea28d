#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/toolchain_option.hpp"
#include "host/target_cpu.hpp"
#include "plan/toolchain_choice.hpp"

namespace clb {
namespace {

struct CheckedLlvm {
  int major_version;
  // It is unset if the LLVM is not installed, but the distribution offers it.
  std::optional<Llvm> installed;
  bool installable;

  bool usable() const { return installable || (installed && installed->complete()); }
};

std::vector<CheckedLlvm> llvms_to_check(const std::vector<Llvm>& installed, const std::vector<int>& offered,
                                        const HostFacts& facts) {
  std::vector<CheckedLlvm> checked;
  std::vector<int> covered;
  for (const auto& llvm : installed) {
    const bool can_be_completed =
        llvm.packaged && has(offered, llvm.major_version()) &&
        !facts.packages->inventory().missing(llvm_packages(facts, llvm.major_version())).empty();
    checked.push_back({llvm.major_version(), llvm, !llvm.complete() && can_be_completed});
    if (llvm.packaged) covered.push_back(llvm.major_version());
  }
  for (const int candidate : offered) {
    if (!has(covered, candidate)) checked.push_back({candidate, std::nullopt, true});
  }
  std::stable_sort(checked.begin(), checked.end(), [](const auto& left, const auto& right) {
    return left.major_version < right.major_version;
  });
  return checked;
}

void show_llvm(Context& context, const CheckedLlvm& checked, const HostFacts& facts,
               std::vector<Strings>& rows) {
  Json json{{"major", checked.major_version},
            {"installed", checked.installed.has_value()},
            {"installable", checked.installable},
            {"usable", checked.usable()}};
  Strings verdict;
  if (const auto& llvm = checked.installed) {
    json.update({{"version", llvm->version.text()},
                 {"llvm_config", llvm->config.string()},
                 {"problems", llvm->defects},
                 {"static", llvm->has_static}});
    verdict.push_back(llvm->complete() ? "complete" : "has " + listing(llvm->defects));
    if (llvm->complete() && !facts.cpu.architecture.cpus.empty()) {
      const TargetCpu cpu = native_target(*llvm, facts.cpu);
      json.update({{"knows_cpu", cpu.fallback_reason.empty()}, {"cpu", cpu.name}});
      verdict.push_back(cpu.fallback_reason.empty()
                            ? "knows this CPU as " + cpu.name
                            : cpu.fallback_reason + ", so --cpu native means " + cpu.name);
    }
  }
  if (checked.installable) {
    json["packages"] = facts.packages->inventory().missing(llvm_packages(facts, checked.major_version));
    verdict.emplace_back(checked.installed ? "packages can complete it" : "can be installed");
  }
  rows.push_back({"LLVM " + (checked.installed ? checked.installed->version.text()
                                               : std::to_string(checked.major_version)),
                  checked.installed ? checked.installed->config.string() : "not installed",
                  join(verdict, "; ")});
  context.result()["llvms"].push_back(json);
}

// Returns whether it can be built.
bool show_release(Context& context, const Recipe& recipe, const Release& release,
                  const std::vector<CheckedLlvm>& llvms, InstallOptions options, const HostFacts& facts,
                  std::vector<Strings>& rows, Strings& notes) {
  options.vanilla = release.needs_vanilla_on(facts.cpu.architecture.name);
  std::map<std::string, Strings> by_verdict;
  Json verdicts = Json::array();
  for (const auto& llvm : llvms) {
    const std::string verdict = llvm.major_version < release.llvm->min   ? "too old"
                                : llvm.major_version > release.llvm->max ? "too new"
                                : llvm.usable()                          ? "fits"
                                                                         : "incomplete";
    append_new(by_verdict[verdict], Strings{std::to_string(llvm.major_version)});
    verdicts.push_back({{"major", llvm.major_version}, {"verdict", verdict}});
  }
  const bool fits = options.toolchain == ToolchainMode::pinned
                        ? release.toolchains.contains(facts.cpu.architecture.name)
                        : !options.named_llvm || by_verdict.contains("fits");
  const auto spec = fits ? choose_toolchain(recipe, release, options, facts) : std::nullopt;
  const auto choice = spec ? spec->llvm : std::nullopt;
  if (spec && !release.toolchains.empty())
    notes.push_back(fmt::format("{} would be built with {}.", spec->label(), describe_toolchain(*spec)));
  if (spec) append_new(notes, spec->settings.notes);
  Strings reasons;
  for (const auto& [verdict, majors] : by_verdict) reasons.push_back(verdict + ": " + join(majors, " "));
  rows.push_back({recipe.name + "@" + release.version.text(), release.tested ? "tested" : "untested",
                  "needs " + release.llvm->text(),
                  choice ? fmt::format("would use {}{}{}", spec->pinned != nullptr ? "pinned " : "",
                                       choice->major_version, options.vanilla ? ", with --vanilla" : "")
                         : "cannot be built",
                  join(reasons, "; ")});
  context.result()["releases"].push_back({{"name", recipe.name},
                                          {"version", release.version.text()},
                                          {"tested", release.tested},
                                          {"vanilla_only", options.vanilla},
                                          {"llvm", choice ? Json(choice->major_version) : Json()},
                                          {"toolchain", !spec ? Json() : Json(spelling(spec->toolchain()))},
                                          {"toolchain_reason", spec ? Json(spec->toolchain_reason) : Json()},
                                          {"llvms", verdicts}});
  return choice.has_value();
}

int run_check(Context& context, const Arguments& arguments) {
  const TypedName typed = TypedName::parse(arguments.operands.empty() ? "pocl" : arguments.operands.front());
  const Recipe& recipe = context.catalog().find(typed.name);
  auto wanted = candidate_releases(recipe, typed);
  // `install` builds a vanilla-only release only if there is no other.
  if (!std::ranges::all_of(wanted, &Release::vanilla_only))
    std::erase_if(wanted, std::mem_fn(&Release::vanilla_only));
  context.result().update({{"llvms", Json::array()}, {"releases", Json::array()}});
  if (std::none_of(wanted.begin(), wanted.end(),
                   [](const Release* release) { return release->llvm.has_value(); })) {
    context.print(recipe.title + " needs no LLVM.");
    return 0;
  }
  const HostFacts facts = context.facts();
  InstallOptions options{.toolchain = arguments.choice<ToolchainMode>("--toolchain")};
  if (arguments.flag("--llvm-config"))
    options.named_llvm = inspect_llvm(arguments.text("--llvm-config"), facts.cpu.architecture);
  // The range goes past the newest LLVM that any release takes, to show that the newest is usually the wrong
  // one.
  LlvmRange span{99, 0};
  for (const auto& release : recipe.releases) {
    if (release.llvm)
      span = {std::min(span.min, release.llvm->min), std::max(span.max, release.llvm->max + 3),
              release.llvm->min};
  }
  const auto llvms =
      options.named_llvm
          ? llvms_to_check({*options.named_llvm}, {}, facts)
          : llvms_to_check(facts.llvms(), installable_llvms(facts, by_preference(span)), facts);

  context.print(
      fmt::format("{} on {} ({})", facts.distribution.title, facts.cpu.architecture.name, facts.cpu.model));
  std::vector<Strings> rows;
  for (const auto& llvm : llvms) show_llvm(context, llvm, facts, rows);
  context.print(indented(rows.empty() ? "No LLVM is installed or on offer." : table_text(rows), "  "));

  rows.clear();
  Strings notes;
  bool buildable = false;
  for (const auto& release : recipe.releases) {
    if (!release.llvm || ((typed.version || typed.latest) && !has(wanted, &release))) continue;
    buildable = (show_release(context, recipe, release, llvms, options, facts, rows, notes) &&
                 has(wanted, &release)) ||
                buildable;
  }
  context.print(recipe.title + "\n" + indented(table_text(rows), "  "));
  for (const auto& note : notes) context.print(note);
  if (buildable) return 0;
  offered_toolchains(recipe, *wanted.front(), options, facts);
  refuse_llvm_mismatch(recipe, *wanted.front(), options, facts);
  if (options.named_llvm) choose_llvm(*wanted.front(), options, facts);
  throw no_llvm_fits(recipe, *wanted.front(), options, facts);
}

}  // namespace

CommandSpec check_command() {
  return {
      .name = "check",
      .summary = "Judge each LLVM, installed or on offer, against each release",
      .operand = {"NAME", "Such as pocl (the default) or pocl@7.1"},
      .options = {toolchain_option(), {"--llvm-config", "PATH", "Judge only the LLVM of this llvm-config"}},
      .run = run_check};
}

}  // namespace clb
