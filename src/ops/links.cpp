#include "ops/links.hpp"

#include "base/sha256.hpp"
#include "base/stored_json.hpp"
#include "icd/vendors.hpp"
#include "ops/locate.hpp"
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

fs::path condas_vendors(const fs::path& environment) {
  return environment / "etc/OpenCL/vendors";
}

// A wheel's loader, or the system's, can be reached only through a variable. Python runs such a file at
// start.
fs::path startup_file(const PythonEnvironment& python, const Site& site) {
  const bool is_needed =
      !python.site_packages().empty() && (!python.is_conda || !python.wheel_home().empty());
  return is_needed
             ? python.site_packages() / fmt::format("clbootstrap-{}.pth", short_hash(site.prefix.root()))
             : fs::path();
}

std::string startup_text(const Site& site) {
  std::string folder;
  for (const char letter : (site.vendors / "").string()) {
    const auto code = static_cast<unsigned char>(letter);
    folder += code < ' ' || code > '~' || letter == '"' || letter == '\\' ? fmt::format("\\x{:02x}", code)
                                                                          : std::string(1, letter);
  }
  return fmt::format(
      "import os; os.path.isdir(b\"{0}\") and os.environb.setdefault(b\"OCL_ICD_VENDORS\", b\"{0}\")\n",
      folder);
}

bool leads_to_us(const fs::path& file, const Site& site) {
  std::error_code not_a_link;
  return fs::read_symlink(file, not_a_link).parent_path() == site.prefix.own_vendors();
}

std::vector<fs::path> files_in_place(const PythonEnvironment& python, const Site& site) {
  std::vector<fs::path> files = list_folder(condas_vendors(python.root));
  std::erase_if(files, [&](const fs::path& file) { return !leads_to_us(file, site); });
  for (const auto& file :
       python.site_packages().empty() ? std::vector<fs::path>{} : list_folder(python.site_packages())) {
    if (file.filename() == fmt::format("clbootstrap-{}.pth", short_hash(site.prefix.root())))
      files.push_back(file);
  }
  return files;
}

void put_in_force(const Link& link, const Site& site, const Generation& active) {
  const auto python = PythonEnvironment::at(link.environment);
  if (!python || is_up_to_date(link, site, active)) return;
  refuse_untrusted_environment(*python);
  const std::vector<fs::path> wanted = files_of_link(*python, site, active);
  for (const auto& file : wanted) {
    if (file.extension() == ".pth") {
      write_durably(file, startup_text(site));
    } else if (!leads_to_us(file, site)) {
      if (path_exists(file)) throw Error("{} is there already, and is not this install's", file.string());
      make_folders(file.parent_path());
      fs::create_symlink(site.prefix.own_vendors() / file.filename(), file);
    }
  }
  for (const auto& file : files_in_place(*python, site)) {
    if (!has(wanted, file)) remove_durably(file);
  }
}

void remove_record_folders(const Site& site) {
  remove_if_empty(shared_records(site));
  if (const auto own = own_records(site); own && remove_if_empty(*own)) remove_if_empty(own->parent_path());
}

}  // namespace

void refuse_untrusted_environment(const PythonEnvironment& python) {
  refuse_untrusted_folder(python.is_conda ? condas_vendors(python.root) : python.root, kEnvironmentRole);
  if (!python.site_packages().empty()) refuse_untrusted_folder(python.site_packages(), kEnvironmentRole);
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
  for (const auto& runtime : python.is_conda ? active.runtimes() : std::vector<Component>{})
    files.push_back(condas_vendors(python.root) / own_icd_name(runtime.name));
  std::ranges::sort(files);
  if (!active.runtimes().empty() && !startup_file(python, site).empty())
    files.push_back(startup_file(python, site));
  return files;
}

bool is_up_to_date(const Link& link, const Site& site, const Generation& active) {
  const auto python = PythonEnvironment::at(link.environment);
  return python && files_in_place(*python, site) == files_of_link(*python, site, active);
}

Environment with_link(Environment environment, const PythonEnvironment& python, const Site& site) {
  if (path_exists(startup_file(python, site))) environment.emplace("OCL_ICD_VENDORS", site.vendors / "");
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
  if (python.is_conda) append_new(link.created_folders, missing_folders(condas_vendors(python.root)));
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
