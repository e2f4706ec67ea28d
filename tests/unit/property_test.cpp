// The properties of tests/fuzz, on inputs that are the same in every run.
#include "fuzz/mutation.hpp"
#include "fuzz/properties.hpp"
#include "os/files.hpp"
#include "support.hpp"

namespace clb::fuzz {

void PrintTo(const Target& target, std::ostream* out) {
  *out << target.name;
}

class Properties : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    for (const auto& file : list_folder(fs::path(CLBOOTSTRAP_SEEDS) / GetParam().name))
      seeds.push_back(read_file(file));
    ASSERT_FALSE(seeds.empty());
  }

  static bool accepts(const std::string& input) {
    try {
      return GetParam().check(input);
    } catch (const std::exception& cause) {
      ADD_FAILURE() << cause.what() << "\nfor " << testing::PrintToString(input);
      return false;
    }
  }

  Strings seeds;
};

TEST_P(Properties, HoldForEverySeedCutAtEveryByte) {
  for (const auto& seed : seeds) {
    EXPECT_TRUE(accepts(seed)) << seed;
    for (std::size_t length = 0; length < seed.size() && !HasFailure(); ++length) {
      const bool accepted = accepts(seed.substr(0, length));
      // Our JSON comes back whole or not at all.
      EXPECT_FALSE(accepted && seed.starts_with('{') && !trim(seed.substr(length)).empty()) << length;
    }
  }
}

TEST_P(Properties, HoldForMutatedSeeds) {
  constexpr int kRounds = 400;
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < kRounds && !HasFailure(); ++round) {
    std::string input = seeds[below(seeds.size(), random)];
    for (std::size_t changes = 1 + below(2, random); changes > 0; --changes) input = mutated(input, random);
    accepted += accepts(input) ? 1 : 0;
  }
  EXPECT_TRUE(HasFailure() || accepted > kRounds / 10)
      << "too few inputs get past the first check: " << accepted;
}

INSTANTIATE_TEST_SUITE_P(Parsers, Properties, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

TEST(Seeds, EachFolderHasATarget) {
  EXPECT_EQ(list_folder(CLBOOTSTRAP_SEEDS).size(), targets().size());
}

}  // namespace clb::fuzz
