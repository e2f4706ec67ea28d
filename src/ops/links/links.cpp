#include "ops/links/links.hpp"

#include "base/sha256.hpp"
#include "base/stored_json.hpp"
#include "icd/placement.hpp"
#include "ops/links/python_startup.hpp"
#include "ops/locate/locate.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

constexpr int kLinkFormat = 1;
constexpr PathRole kEnvironmentRole{"the environment", "run this as the environment's owner", true};

std::string short_hash(const fs::path& path) {
  return sha256_of(path.string()).substr(0, 12);
}

fs::path shared_records(const InstallLayout& layout) {
  return layout.prefix.records() / "links";
}

// Root has no such records, since under sudo its HOME may be the caller's.
std::optional<fs::path> user_records(const InstallLayout& layout) {
  const auto folder = is_root() ? std::nullopt : user_state_folder();
  return folder ? std::optional(*folder / ("links-" + short_hash(layout.prefix.root()))) : std::nullopt;
}

PythonStartup startup_of(const PythonEnvironment& python, const InstallLayout& layout) {
  return {python, layout, "clbootstrap-" + short_hash(layout.prefix.root())};
}

bool links_into_prefix(const fs::path& file, const InstallLayout& layout) {
  std::error_code not_a_link;
  return fs::read_symlink(file, not_a_link).parent_path() == layout.prefix.private_vendors();
}

std::vector<fs::path> files_in_place(const PythonEnvironment& python, const InstallLayout& layout) {
  std::vector<fs::path> files = list_folder(python.conda_vendors());
  std::erase_if(files, [&](const fs::path& file) { return !links_into_prefix(file, layout); });
  append_new(files, placement_leftovers(python.conda_vendors()));
  append_new(files, startup_of(python, layout).in_place());
  return files;
}

std::vector<Component> runtimes_for_conda(const PythonEnvironment& python, const Generation& active) {
  return python.is_conda ? active.runtimes() : std::vector<Component>{};
}

void link_for_conda(const fs::path& vendors, const InstallLayout& layout, const Component& runtime) {
  if (const fs::path present = managed_icd_in(vendors, runtime.name);
      path_exists(present) && !links_into_prefix(present, layout) &&
      !has(placement_leftovers(vendors), present)) {
    throw Error("{} is there already, and is not this install's", present.string());
  }
  make_folders(vendors);
  const fs::path file = place_last(vendors, runtime.name);
  if (links_into_prefix(file, layout)) return;
  fs::create_symlink(layout.prefix.private_vendors() / managed_icd_name(runtime.name), temporary_name(file));
  rename_durably(temporary_name(file), file);
}

void sync_link(const Link& link, const InstallLayout& layout, const Generation& active) {
  const auto python = PythonEnvironment::at(link.environment);
  if (!python) return;
  const std::vector<Component> runtimes = runtimes_for_conda(*python, active);
  const bool comes_last = std::ranges::all_of(runtimes, [&](const Component& runtime) {
    return foreign_icds_after(managed_icd_in(python->conda_vendors(), runtime.name)).empty();
  });
  if (comes_last && is_up_to_date(link, layout, active)) return;
  refuse_untrusted_environment(*python);
  for (const auto& runtime : runtimes) link_for_conda(python->conda_vendors(), layout, runtime);
  const PythonStartup startup = startup_of(*python, layout);
  if (!active.runtimes().empty()) startup.write();
  const std::vector<fs::path> wanted = files_of_link(*python, layout, active);
  for (const auto& file : files_in_place(*python, layout)) {
    if (has(wanted, file)) continue;
    if (file == startup.merged_folder()) fs::remove_all(file);
    remove_durably(file);
  }
}

void remove_record_folders(const InstallLayout& layout) {
  remove_if_empty(shared_records(layout));
  if (const auto own = user_records(layout); own && remove_if_empty(*own))
    remove_if_empty(own->parent_path());
}

}  // namespace

void refuse_untrusted_environment(const PythonEnvironment& python) {
  refuse_untrusted_folder(python.is_conda ? python.conda_vendors() : python.root, kEnvironmentRole);
  for (const auto& folder : python.all_site_packages()) refuse_untrusted_folder(folder, kEnvironmentRole);
  if (!python.bundled_loader().empty()) refuse_untrusted_file(python.bundled_loader());
}

std::vector<Link> links_of(const InstallLayout& layout) {
  std::vector<fs::path> records = list_folder(shared_records(layout));
  if (const auto own = user_records(layout)) append_new(records, list_folder(*own));
  std::vector<Link> links;
  for (const auto& record : records) {
    if (record.extension() != ".json") continue;
    try {
      const Json json = parse_stored_object(read_file(record), kLinkFormat, record);
      links.push_back({json.at("environment").get<std::string>(), json.at("created_folders"), record});
    } catch (const Json::exception& cause) {
      throw damaged_json(record, cause).hint("delete it, and link the environment again");
    }
  }
  return links;
}

std::vector<fs::path> files_of_link(const PythonEnvironment& python, const InstallLayout& layout,
                                    const Generation& active) {
  std::vector<fs::path> files;
  for (const auto& runtime : runtimes_for_conda(python, active))
    files.push_back(managed_icd_in(python.conda_vendors(), runtime.name));
  if (const PythonStartup startup = startup_of(python, layout);
      !active.runtimes().empty() && !startup.files().empty()) {
    files.push_back(startup.merged_folder());
    append_new(files, startup.files());
  }
  return files;
}

bool is_up_to_date(const Link& link, const InstallLayout& layout, const Generation& active) {
  const auto python = PythonEnvironment::at(link.environment);
  if (!python) return false;
  const std::vector<fs::path> wanted = files_of_link(*python, layout, active);
  if (!std::ranges::is_permutation(files_in_place(*python, layout), wanted)) return false;
  // A virtualenv whose Python is gone needs no file, and gets no runtime.
  return active.runtimes().empty() || (!wanted.empty() && startup_of(*python, layout).is_current());
}

Environment with_link(Environment environment, const PythonEnvironment& python, const InstallLayout& layout) {
  const PythonStartup startup = startup_of(python, layout);
  if (!startup.files().empty() && path_exists(startup.files().front()))
    environment.emplace("OCL_ICD_VENDORS", startup.merged_folder() / "");
  return environment;
}

Link add_link(const PythonEnvironment& python, const InstallLayout& layout, const Generation& active) {
  const auto folder =
      write_errno(shared_records(layout)) == 0 ? shared_records(layout) : user_records(layout);
  if (!folder)
    throw Error("there is nowhere to record the link: {} cannot be written, and HOME is not set",
                layout.prefix.records().string());
  Link link{python.root, {}, *folder / (short_hash(python.root) + ".json")};
  for (const auto& earlier : links_of(layout)) {
    if (earlier.record == link.record) link = earlier;
  }
  if (python.is_conda) append_new(link.created_folders, missing_folders(python.conda_vendors()));
  // The record is written first, so that no file of the link ever exists without it.
  make_folders(*folder);
  write_durably(link.record, stored_text({{"environment", python.root.string()},
                                          {"created_folders", link.created_folders}},
                                         kLinkFormat));
  try {
    sync_link(link, layout, active);
  } catch (const std::exception&) {
    remove_link(link, layout);
    throw;
  }
  return link;
}

void remove_link(const Link& link, const InstallLayout& layout) {
  sync_link(link, layout, {});
  std::for_each(link.created_folders.rbegin(), link.created_folders.rend(), remove_if_empty);
  remove_durably(link.record);
  remove_durably(temporary_name(link.record));
  remove_record_folders(layout);
}

void update_links(const InstallLayout& layout, Reporter& reporter) {
  const auto attempt = [&](const std::string& subject, const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      reporter.warn(fmt::format("{} could not be brought up to date: {}", subject, error.what()));
    }
  };
  attempt("the links", [&] {
    const State state = layout.prefix.read_state();
    for (const auto& link : links_of(layout)) {
      if (write_errno(link.record.parent_path()) != 0) continue;
      attempt("the link in " + link.environment.string(), [&] {
        state.last_number == 0 ? remove_link(link, layout) : sync_link(link, layout, state.active());
      });
    }
    for (const auto& file :
         state.last_number == 0 ? list_folder(shared_records(layout)) : std::vector<fs::path>{}) {
      if (file.extension() != ".json") remove_durably(file);
    }
    remove_record_folders(layout);
  });
}

}  // namespace clb
