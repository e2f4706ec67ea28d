// Seeded random values, written as their real authors write them, must be read back as they were.
#include "fuzz/mutation.hpp"
#include "host/distribution.hpp"
#include "icd/icd_text.hpp"
#include "os/process.hpp"
#include "packages/apt_output.hpp"
#include "packages/dnf_output.hpp"
#include "support.hpp"

namespace clb {

class RoundTrip : public testing::Test {
 protected:
  std::string one_of(const Strings& choices) { return choices[fuzz::below(choices.size(), random_)]; }

  std::string text_of(std::string_view letters, std::size_t longest) {
    std::string text(1 + fuzz::below(longest, random_), ' ');
    for (char& letter : text) letter = letters[fuzz::below(letters.size(), random_)];
    return text;
  }

  // Distinct for each row.
  std::string package_name(int row) { return fmt::format("p{}x{}", text_of("ab1.+-", 20), row); }

 private:
  fuzz::Random random_{1};
};

// os-release(5) defines the file as a shell reads it.
TEST_F(RoundTrip, OsReleaseMeansWhatItMeansToAShell) {
  std::string file;
  std::string script;
  Strings keys;
  for (int row = 0; row < 200; ++row) {
    std::string escaped;
    for (int part = 0; part < 5; ++part)
      escaped += one_of({"a", " ", "'", "#", "=", "\\\"", "\\\\", "\\$", "\\`", "\\n", "é"});
    const std::string quoted = "'" + text_of("a \"\\$#=", 8) + "'";
    const std::string bare = text_of("a1._-", 8);
    keys.push_back(fmt::format("K{}", row));
    file += keys.back() + "=" + one_of({"\"" + escaped + "\"", quoted, bare}) + "\n";
    script += "printf '%s\\n' \"$" + keys.back() + "\"\n";
  }
  const Strings values = split(run_checked({.argv = {"sh", "-c", file + script}}), '\n');
  const auto fields = parse_os_release(file);
  for (std::size_t row = 0; row < keys.size(); ++row) ASSERT_EQ(fields.at(keys[row]), values.at(row));
}

TEST_F(RoundTrip, AnIcdFileGivesItsLibraryHoweverItWasSaved) {
  for (int round = 0; round < 300; ++round) {
    const std::string library = "/" + text_of("ab /#'.", 12) + ".so";
    const std::string quote = one_of({"", "", "\"", "'"});
    const std::string ending = one_of({"\n", "\n", "\r\n", "\r"});
    std::string text = one_of({"", "", ending, "# note" + ending});
    text += join({one_of({"", "", " ", "\t"}), quote, library, quote}, "");
    text += one_of({"", ending, " " + ending, ending + ending});
    std::string wide = "\xFF\xFE";
    for (const char letter : text) wide += {letter, '\0'};
    const std::string saved = one_of({text, text, "\xEF\xBB\xBF" + text, wide});

    const IcdText read = read_icd_text(saved);
    ASSERT_EQ(read.names, Strings{library}) << visible_bytes(saved);
    ASSERT_EQ(read.flaws.empty(), saved == library || saved == library + "\n") << visible_bytes(saved);
  }
}

TEST_F(RoundTrip, DpkgsListGivesTheInstalledPackagesInAnyOrder) {
  for (int round = 0; round < 50; ++round) {
    std::string text = "installed\tdpkg\tarm64\t1\t\n";
    PackageVersions expected{{"dpkg", "1"}};
    for (int row = 0; row < 8; ++row) {
      const std::string name = package_name(row);
      const std::string status = one_of({"installed", "triggers-awaited", "config-files", "half-installed"});
      const std::string architecture = one_of({"arm64", "all", "armhf"});
      const std::string version = text_of("12:.+~-", 9);
      const std::string line = join({status, name, architecture, version, "a (= 1), b\n"}, "\t");
      text.insert(one_of({"before", "after"}) == "before" ? 0 : text.size(), line);
      if (status == "installed" || status == "triggers-awaited")
        expected[architecture == "armhf" ? name + ":armhf" : name] = version;
    }
    ASSERT_EQ(parse_dpkg_inventory(text).versions, expected) << text;
  }
}

TEST_F(RoundTrip, DnfsTableGivesItsRowsHoweverTheyWrap) {
  for (int round = 0; round < 50; ++round) {
    std::string table;
    std::map<std::string, Strings> expected;
    for (int row = 0; row < 8; ++row) {
      const std::string verb = one_of({"Installing", "Removing", "Downgrading", "Upgrading"});
      const std::string name = package_name(row);
      const std::string architecture = one_of({"x86_64", "noarch", "i686"});
      table += join({verb, name}, one_of({":\n ", " dependencies:   \n "}));
      table += one_of({" ", "     ", "\n          "}) + architecture + "  1-1.fc43  fedora";
      table += one_of({"  ", "\n                    "}) + "12 M\n";
      expected[verb].push_back(architecture == "i686" ? name + ".i686" : name);
    }
    const DnfTransaction read = parse_dnf_transaction(table + "\nTransaction Summary\n", "x86_64")
                                    .value_or(DnfTransaction{.added = {"no transaction"}});
    ASSERT_EQ(read.added, expected["Installing"]) << table;
    ASSERT_EQ(read.removed, expected["Removing"]) << table;
    ASSERT_EQ(read.downgraded, expected["Downgrading"]) << table;
  }
}

}  // namespace clb
