#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/device_dump.hpp"
#include "cli/device_options.hpp"
#include "doctor/ownership.hpp"
#include "ops/locate/gather_facts.hpp"
#include "verify/loader.hpp"

namespace clb {
namespace {

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

std::string property_text(const std::string& key, const Json& value) {
  if (value.is_string()) return trim(value.get<std::string>());
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_array()) {
    Strings items;
    for (const auto& item : value) items.push_back(property_text("", item));
    return join(items, key == "extensions" ? " " : " x ");
  }
  if (key == "vendor_id") return fmt::format("{:#x}", value.get<std::uint64_t>());
  if (key == "max_clock_frequency") return value.dump() + " MHz";
  return contains(key, "mem_") || contains(key, "buffer") ? human_size(value.get<std::uint64_t>())
                                                          : value.dump();
}

// Returns a row for each of these keys that has a value.
std::string property_table(const Json& properties, const Strings& keys) {
  std::vector<Strings> rows;
  for (const auto& key : keys) {
    const Json value = properties.value(key, Json());
    if (const std::string text = value.is_null() ? "" : property_text(key, value); !text.empty())
      rows.push_back({replace_all(key, "_", " "), text});
  }
  return table_text(rows);
}

void show_platform(const Context& context, const Platform& platform, const Json& json) {
  Strings keys{"icd", "variable", "package", "library", "library_package", "device_error"};
  if (context.verbose()) append_new(keys, Strings{"vendor", "profile", "extensions"});
  context.print(platform_line(platform) + "\n" + indented(property_table(json, keys), "  "));
  if (platform.devices.empty()) context.print("  No devices");
  for (const auto& device : platform.devices) {
    context.print("  " + device_line(device));
    if (!context.verbose()) continue;
    const Strings shown = words(
        "vendor vendor_id version opencl_c_version il_version driver_version profile available "
        "compiler_available "
        "max_clock_frequency address_bits max_work_group_size max_work_item_sizes "
        "preferred_vector_width_float "
        "native_vector_width_float global_mem_size global_mem_cache_size max_mem_alloc_size local_mem_size "
        "max_constant_buffer_size image_support extensions");
    context.print(indented(property_table(device.properties, shown), "    "));
  }
}

int run_info(Context& context, const Arguments& arguments) {
  const ProbeSetup setup(context, arguments);
  const ProbeOptions& options = setup.options();
  const Enumeration enumeration = enumerate_platforms(options);
  const auto doctor = "to find the cause: " + context.tool_command() + " doctor";
  if (enumeration.failure) {
    const ProbeFailure failure = first_failing_driver(enumeration, options).value_or(*enumeration.failure);
    throw Error("listing the platforms failed {}", failure.text()).quoting(failure.log).hint("{}", doctor);
  }

  const auto packages = host_package_manager(true, context.console());
  Json loader = enumeration.loader_properties;
  loader.update(
      {{"library", enumeration.loader.string()},
       {"package", text_or_null(package_owning(enumeration.loader, packages.get()))},
       {"vendors_dir",
        text_or_null(list_icds(read_loader_rules(enumeration.loader), options.environment).folder)}});
  context.result().update({{"loader", loader}, {"platforms", Json::array()}});
  context.print(loader_line(enumeration));
  if (context.verbose())
    context.print(indented(property_table(loader, {"vendor", "package", "vendors_dir"}), "  "));

  const Selection selection = selection_from(arguments);
  const std::vector<DriverSource> sources = sources_of_platforms(enumeration, options);
  for (const auto& platform : select_platforms(enumeration, selection)) {
    // With --runtime, the .icd is a temporary file, so it is not shown.
    const DriverSource source = setup.is_one_runtime() ? DriverSource{} : sources[platform.index];
    Json json = platform.properties;
    json.update({{"index", platform.index},
                 {"library", platform.library.string()},
                 {"icd", text_or_null(source.icd)},
                 {"variable", text_or_null(source.variable)},
                 {"package", text_or_null(package_owning(source.icd, packages.get()))},
                 {"library_package", text_or_null(package_owning(platform.library, packages.get()))},
                 {"device_error", text_or_null(platform.device_error)},
                 {"devices", Json::array()}});
    for (const auto& device : platform.devices)
      json["devices"].emplace_back(device.properties)["index"] = device.index;
    show_platform(context, platform, json);
    context.result()["platforms"].push_back(json);
  }
  if (enumeration.platforms.empty()) throw Error("no OpenCL platform was found").hint("{}", doctor);
  if (context.result()["platforms"].empty())
    throw Error("nothing matches {}", selection.text()).quoting(short_device_dump(enumeration));
  return 0;
}

}  // namespace

CommandSpec info_command() {
  return {.name = "info",
          .summary = "Show the loader, the platforms and their devices",
          .options = with_device_options({}),
          .run = run_info};
}

}  // namespace clb
