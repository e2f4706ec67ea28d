#include "store/state.hpp"

#include "support.hpp"

namespace clb {
namespace {

State chain_of_three() {
  State state{.vendors_folder = "/v", .current = 3, .last_number = 3};
  for (int number = 1; number <= 3; ++number) {
    state.generations.push_back({.number = number,
                                 .parent = number - 1,
                                 .components = {{.name = "pocl",
                                                 .entry = "e" + std::to_string(number),
                                                 .library = "lib.so",
                                                 .set_aside = {{"/v/a.icd"}}}},
                                 .repairs = {{"/v/b.icd", "lib.so\n"}}});
  }
  return state;
}

}  // namespace

TEST(State, ComesBackWhole) {
  const std::string text = state_text(chain_of_three());
  EXPECT_TRUE(parse_state(text, "state").active().same_contents(chain_of_three().active()));
}

TEST(State, RefusesNamesThatWouldPointOutsideTheStore) {
  const std::string text = replace_all(state_text(chain_of_three()), "\"e2\"", "\"../e2\"");
  EXPECT_THAT(refusal_of([&] { parse_state(text, "state"); }), HasSubstr("is damaged"));
}

TEST(State, ChildrenOfDroppedGenerationsInheritTheirParents) {
  State state = chain_of_three();
  state.drop_generations({2});
  EXPECT_EQ(state.active().parent, 1);
  EXPECT_THAT(state.entries(), ElementsAre("e1", "e3"));
}

TEST(State, WithNoRecordAGapCountsAsALostParent) {
  State state = chain_of_three();
  EXPECT_FALSE(state.has_lost_parent(state.active()));
  state.drop_generations({1, 2});
  state.generations.back().parent_deleted.reset();
  state = parse_state(state_text(state), "state");
  EXPECT_TRUE(state.has_lost_parent(state.active()));
}

}  // namespace clb
