#include "ops/environment/named_runtimes.hpp"

#include "base/error.hpp"
#include "icd/vendors.hpp"
#include "ops/locate/gather_facts.hpp"
#include "os/files.hpp"
#include "plan/origin.hpp"
#include "recipe/catalog.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

std::vector<NamedRuntime> stored_runtimes(const InstallLayout& layout, const State& state) {
  Strings entries;
  for (const auto& component : state.active().builds()) entries.push_back(component.entry);
  const Strings active = entries;
  for (auto generation = state.generations.rbegin(); generation != state.generations.rend(); ++generation) {
    for (const auto& component : generation->builds()) append_new(entries, Strings{component.entry});
  }
  append_new(entries, list_entries(layout.prefix));
  std::vector<NamedRuntime> runtimes;
  for (const auto& entry : entries) {
    const auto manifest = entry_manifest(layout.prefix, entry);
    if (!manifest || manifest->kit) continue;
    runtimes.push_back({manifest->name, manifest->version, manifest,
                        has(active, entry) ? RuntimeStatus::active : RuntimeStatus::stored,
                        layout.prefix.store() / entry / manifest->library});
  }
  return runtimes;
}

std::string version_of_owner(const fs::path& icd, PackageQueries* packages) {
  const auto owner = packages != nullptr ? packages->owner_of(icd) : std::nullopt;
  if (!owner || !packages->inventory().versions.contains(*owner)) return "";
  return Version::parse_leading(packages->inventory().versions.at(*owner)).value_or(Version()).text();
}

std::vector<NamedRuntime> foreign_runtimes(const InstallLayout& layout, PackageQueries* packages) {
  std::vector<fs::path> files = list_folder(layout.vendors);
  append_new(files, list_folder(kSystemVendorsFolder));
  std::vector<NamedRuntime> runtimes;
  for (const auto& file : files) {
    const fs::path icd = file.parent_path() / file.stem();
    const bool is_set_aside = file == set_aside_name(icd) && !path_exists(icd);
    if (file.extension() != ".icd" && !is_set_aside) continue;
    const Registration registration = read_registration(file);
    if (!registration.library || is_within(registration.library_name, layout.prefix.store())) continue;
    const fs::path& name = is_set_aside ? icd : file;
    runtimes.push_back({lowercase(name.stem().string()), version_of_owner(name, packages), std::nullopt,
                        is_set_aside ? RuntimeStatus::set_aside : RuntimeStatus::registered,
                        registration.library_name, name});
  }
  return runtimes;
}

const NamedRuntime* first_named(const std::vector<NamedRuntime>& runtimes, const std::string& text) {
  const std::string word = lowercase(trim(text));
  const TypedName typed = TypedName::parse(word);
  const NamedRuntime* found = nullptr;
  for (const auto& runtime : runtimes) {
    constexpr std::size_t kMinIdLength = 4;
    const bool by_name = runtime.name == typed.name &&
                         (runtime.manifest ? typed.allows(*runtime.manifest)
                                           : typed.origin == nullptr && typed.allows(runtime.version));
    const bool outright = runtime.manifest ? word.size() >= kMinIdLength &&
                                                 id_of_entry(runtime.manifest->entry_name()).starts_with(word)
                                           : word == lowercase(runtime.icd.filename().string());
    if (!by_name && !outright) continue;
    if (found == nullptr ||
        (typed.latest && Version::parse(runtime.version) > Version::parse(found->version)))
      found = &runtime;
  }
  return found;
}

}  // namespace

std::string NamedRuntime::handle(const std::vector<NamedRuntime>& all) const {
  Strings spellings{version.empty() ? name : name + "@" + version};
  if (manifest) spellings.push_back(spellings.front() + Origin::of(*manifest).traits.suffix);
  for (const auto& word : spellings) {
    const NamedRuntime* meant = first_named(all, word);
    if (meant != nullptr && meant->library == library) return word;
  }
  return manifest ? id_of_entry(manifest->entry_name()) : icd.filename().string();
}

std::string NamedRuntime::description() const {
  return manifest ? fmt::format("{} {}, {}", manifest->title, version, manifest->built.summary())
                  : icd.string();
}

std::vector<NamedRuntime> named_runtimes(const InstallLayout& layout, PackageQueries* packages) {
  const State state = layout.prefix.read_state();
  std::vector<NamedRuntime> runtimes = stored_runtimes(layout, state);
  for (auto& runtime : foreign_runtimes(layout, packages)) {
    if (std::ranges::count(state.active().components, runtime.icd.string(), &Component::package_icd) > 0)
      runtime.status = RuntimeStatus::active;
    runtimes.push_back(std::move(runtime));
  }
  std::stable_partition(runtimes.begin(), runtimes.end(),
                        [](const NamedRuntime& runtime) { return runtime.status == RuntimeStatus::active; });
  return runtimes;
}

NamedRuntime pick_runtime(const std::string& text, const InstallLayout& layout, Reporter& reporter) {
  // Asking the package manager for versions takes a while, and is seldom needed.
  std::vector<NamedRuntime> runtimes = named_runtimes(layout, nullptr);
  if (first_named(runtimes, text) == nullptr)
    runtimes = named_runtimes(layout, host_package_manager(true, reporter).get());
  const NamedRuntime* found = first_named(runtimes, text);
  if (found == nullptr) {
    Strings handles;
    for (const auto& runtime : runtimes) handles.push_back(runtime.handle(runtimes));
    throw Error("no runtime {} is stored or registered", text)
        .hint("{}", handles.empty() ? "there is none" : "there are: " + join(handles, " "))
        .hint("`clbootstrap list` shows what can be installed");
  }
  if (!found->manifest) return *found;
  if (const Strings damage = entry_damage(layout.prefix, found->manifest->entry_name(), CheckDepth::sizes);
      !damage.empty())
    throw Error("the build {} is damaged: {}", found->manifest->entry_name(), listing(damage, 3));
  return *found;
}

}  // namespace clb
