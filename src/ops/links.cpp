#include "ops/links.hpp"

#include "base/sha256.hpp"
#include "base/stored_json.hpp"
#include "icd/placement.hpp"
#include "ops/locate.hpp"
#include "ops/python_startup.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

constexpr int kLinkFormat = 1;
constexpr PathRole kEnvironmentRole{"the environment", "run this as the environment's owner", true};

std::string short_hash(const fs::path& path) {
  return sha256_of(path.string()).substr(0, 12);
}

fs::path shared_records(const Site& site) {
  return site.prefix.records() / "links";
}

// Root's HOME may be the caller's, under sudo.
std::optional<fs::path> own_records(const Site& site) {
  const auto folder = is_root() ? std::nullopt : user_state_folder();
  return folder ? std::optional(*folder / ("links-" + short_hash(site.prefix.root()))) : std::nullopt;
}

PythonStartup startup_of(const PythonEnvironment& python, const Site& site) {
  return {python, site, "clbootstrap-" + short_hash(site.prefix.root())};
}

bool leads_to_us(const fs::path& file, const Site& site) {
  std::error_code not_a_link;
  return fs::read_symlink(file, not_a_link).parent_path() == site.prefix.own_vendors();
}

std::vector<fs::path> files_in_place(const PythonEnvironment& python, const Site& site) {
  std::vector<fs::path> files = list_folder(python.condas_vendors());
  std::erase_if(files, [&](const fs::path& file) { return !leads_to_us(file, site); });
  append_new(files, placement_leftovers(python.condas_vendors()));
  append_new(files, startup_of(python, site).in_place());
  return files;
}

std::vector<Component> runtimes_for_conda(const PythonEnvironment& python, const Generation& active) {
  return python.is_conda ? active.runtimes() : std::vector<Component>{};
}

void link_for_conda(const fs::path& vendors, const Site& site, const Component& runtime) {
  if (const fs::path present = own_icd_in(vendors, runtime.name);
      path_exists(present) && !leads_to_us(present, site) && !has(placement_leftovers(vendors), present)) {
    throw Error("{} is there already, and is not this install's", present.string());
  }
  make_folders(vendors);
  const fs::path file = place_last(vendors, runtime.name);
  if (leads_to_us(file, site)) return;
  fs::create_symlink(site.prefix.own_vendors() / own_icd_name(runtime.name), unfinished_name(file));
  rename_durably(unfinished_name(file), file);
}

void put_in_force(const Link& link, const Site& site, const Generation& active) {
  const auto python = PythonEnvironment::at(link.environment);
  if (!python) return;
  const std::vector<Component> runtimes = runtimes_for_conda(*python, active);
  const bool comes_last = std::ranges::all_of(runtimes, [&](const Component& runtime) {
    return foreign_icds_after(own_icd_in(python->condas_vendors(), runtime.name)).empty();
  });
  if (comes_last && is_up_to_date(link, site, active)) return;
  refuse_untrusted_environment(*python);
  for (const auto& runtime : runtimes) link_for_conda(python->condas_vendors(), site, runtime);
  const PythonStartup startup = startup_of(*python, site);
  if (!active.runtimes().empty()) startup.write();
  const std::vector<fs::path> wanted = files_of_link(*python, site, active);
  for (const auto& file : files_in_place(*python, site)) {
    if (has(wanted, file)) continue;
    if (file == startup.merged_folder()) fs::remove_all(file);
    remove_durably(file);
  }
}

void remove_record_folders(const Site& site) {
  remove_if_empty(shared_records(site));
  if (const auto own = own_records(site); own && remove_if_empty(*own)) remove_if_empty(own->parent_path());
}

}  // namespace

void refuse_untrusted_environment(const PythonEnvironment& python) {
  refuse_untrusted_folder(python.is_conda ? python.condas_vendors() : python.root, kEnvironmentRole);
  for (const auto& folder : python.all_site_packages()) refuse_untrusted_folder(folder, kEnvironmentRole);
  if (!python.own_loader().empty()) refuse_untrusted_file(python.own_loader());
}

std::vector<Link> links_of(const Site& site) {
  std::vector<fs::path> records = list_folder(shared_records(site));
  if (const auto own = own_records(site)) append_new(records, list_folder(*own));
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

std::vector<fs::path> files_of_link(const PythonEnvironment& python, const Site& site,
                                    const Generation& active) {
  std::vector<fs::path> files;
  for (const auto& runtime : runtimes_for_conda(python, active))
    files.push_back(own_icd_in(python.condas_vendors(), runtime.name));
  if (const PythonStartup startup = startup_of(python, site);
      !active.runtimes().empty() && !startup.files().empty()) {
    files.push_back(startup.merged_folder());
    append_new(files, startup.files());
  }
  return files;
}

bool is_up_to_date(const Link& link, const Site& site, const Generation& active) {
  const auto python = PythonEnvironment::at(link.environment);
  if (!python) return false;
  const std::vector<fs::path> wanted = files_of_link(*python, site, active);
  if (!std::ranges::is_permutation(files_in_place(*python, site), wanted)) return false;
  // A virtualenv whose Python is gone needs no file, and gets no runtime.
  return active.runtimes().empty() || (!wanted.empty() && startup_of(*python, site).is_current());
}

Environment with_link(Environment environment, const PythonEnvironment& python, const Site& site) {
  const PythonStartup startup = startup_of(python, site);
  if (!startup.files().empty() && path_exists(startup.files().front()))
    environment.emplace("OCL_ICD_VENDORS", startup.merged_folder() / "");
  return environment;
}

Link add_link(const PythonEnvironment& python, const Site& site, const Generation& active) {
  const auto folder = write_obstacle(shared_records(site)) == 0 ? shared_records(site) : own_records(site);
  if (!folder)
    throw Error("there is nowhere to record the link: {} cannot be written, and HOME is not set",
                site.prefix.records().string());
  Link link{python.root, {}, *folder / (short_hash(python.root) + ".json")};
  for (const auto& earlier : links_of(site)) {
    if (earlier.record == link.record) link = earlier;
  }
  if (python.is_conda) append_new(link.created_folders, missing_folders(python.condas_vendors()));
  // First, so that no file is ever there without it.
  make_folders(*folder);
  write_durably(link.record, stored_text({{"environment", python.root.string()},
                                          {"created_folders", link.created_folders}},
                                         kLinkFormat));
  try {
    put_in_force(link, site, active);
  } catch (const std::exception&) {
    remove_link(link, site);
    throw;
  }
  return link;
}

void remove_link(const Link& link, const Site& site) {
  put_in_force(link, site, {});
  std::for_each(link.created_folders.rbegin(), link.created_folders.rend(), remove_if_empty);
  remove_durably(link.record);
  remove_durably(unfinished_name(link.record));
  remove_record_folders(site);
}

void update_links(const Site& site, Reporter& reporter) {
  const auto attempt = [&](const std::string& subject, const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      reporter.warn(fmt::format("{} could not be brought up to date: {}", subject, error.what()));
    }
  };
  attempt("the links", [&] {
    const State state = site.prefix.read_state();
    for (const auto& link : links_of(site)) {
      if (write_obstacle(link.record.parent_path()) != 0) continue;
      attempt("the link in " + link.environment.string(), [&] {
        state.last_number == 0 ? remove_link(link, site) : put_in_force(link, site, state.active());
      });
    }
    for (const auto& file :
         state.last_number == 0 ? list_folder(shared_records(site)) : std::vector<fs::path>{}) {
      if (file.extension() != ".json") remove_durably(file);
    }
    remove_record_folders(site);
  });
}

}  // namespace clb
