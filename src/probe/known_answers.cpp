#include "probe/known_answers.hpp"

#include <cstdint>

namespace clb::known {
namespace {

// The input of the work-item `away` places further on in the same group.
int neighbour(int i, int away) {
  return in(i / kGroup * kGroup + (i + away) % kGroup);
}

int weight(int i) {
  return kWeights.at(static_cast<std::size_t>(i & 3));
}

template <typename Term>
int sum(int from, int until, Term term) {
  int total = 0;
  for (int i = from; i < until; ++i) total += term(i);
  return total;
}

// Pairs of a zero and a value, and then the values again.
Answer pairs_and_copies(const char* kernel, int (*value)(int)) {
  return {kernel, [=](int i) { return i >= 2 * kItems ? value(i - 2 * kItems) : i % 2 * value(i / 2); },
          3 * kItems};
}

std::vector<Answer> memory_order() {
  return {
      pairs_and_copies("load_after_store", in),
      {"store_before_load", [](int i) { return in(i / 2) + (i % 2 == 0 ? kN : 0); }, 2 * kItems},
      {"store_over_store", [](int i) { return i % 3 == 0   ? in(i / 3)
                                              : i % 3 == 1 ? 2
                                                           : kN; }, 3 * kItems},
      pairs_and_copies("bytes_of_a_word", [](int /*i*/) { return kN * 0x01010101; })};
}

std::vector<Answer> struct_arguments() {
  return {{"element_changed", [](int i) { return sum(0, 4, weight) + i; }},
          {"changed_across_a_barrier", [](int i) { return in(i)-weight(i + kN); }},
          {"changed_in_a_helper", [](int i) { return weight(i) * in(i); }}};
}

std::vector<Answer> barriers() {
  return {
      {"in_a_branch_of_a_loop", [](int i) { return i < kGroup ? in(i) : neighbour(i, 2) + 1 + 2 + 4 + 5; }},
      {"in_one_branch",
       [](int i) {
         const bool passes = i % kItems / kGroup * kN <= 4;
         if (i >= kItems) return passes ? kN : in(i - kItems);
         return in(i) + (passes ? neighbour(i, 1) : 0);
       },
       2 * kItems},
      {"on_the_first_trips",
       [](int i) { return sum(1, kN + i % 4, [&](int trip) { return neighbour(i, trip); }); }},
      {"in_a_switch",
       [](int i) {
         const int label = i / kGroup % kN;
         return label == 0 ? neighbour(i, 1) : label == 1 ? -neighbour(i, 2) : -in(i);
       }},
      {"after_an_early_return", [](int i) { return i / kGroup == kN - 2 ? 0 : neighbour(i, 5); }},
      {"tree_sum", [](int i) { return sum(i / 12 * 12, i / 12 * 12 + 12, in); }, 48, {16, 3}, {4, 3}}};
}

std::vector<Answer> private_arrays() {
  const auto element = [](int i) { return i + kN * in(i); };
  return {{.kernel = "filled_and_read", .element = element, .group = {}},
          {.kernel = "kept_across_a_barrier", .element = element, .group = {}}};
}

// A line for each width, with as many inputs.
Answer printing(const char* kernel, const std::vector<int>& widths) {
  Answer answer{.kernel = kernel, .length = 0, .range = {1}, .group = {1}};
  for (const int width : widths) {
    for (int i = 0; i < width; ++i) answer.printed += std::to_string(in(i)) + (i + 1 < width ? "," : " ");
    answer.printed += std::to_string(kN) + "\n";
  }
  return answer;
}

std::vector<Answer> vector_loops() {
  return {{"subtracted_from_a_constant", [](int i) { return 1000 - in(i); }},
          {"shifted_by_itself", [](int i) {
             auto value = static_cast<std::uint32_t>(in(i));
             for (int trip = 0; trip < 12 * kN; ++trip) value = 0x7fff0000U >> (value % 32);
             return static_cast<int>(value);
           }}};
}

std::vector<Answer> atomics() {
  return {{"histogram",
           [](int bin) { return sum(0, kItems, [&](int i) { return in(i) % 8 == bin ? kN : 0; }); }, 8},
          {"tickets_of_a_group", [](int /*i*/) { return kN; }},
          {"volatile_in_order", [](int i) { return in(i / 2) + i % 2 * kN; }, 2 * kItems}};
}

}  // namespace

const std::map<std::string, std::vector<Answer>>& answers_by_kind() {
  static const std::map<std::string, std::vector<Answer>> answers{
      {"memory_order", memory_order()},
      {"struct_arguments", struct_arguments()},
      {"barriers", barriers()},
      {"private_arrays", private_arrays()},
      {"printf",
       {printing("wide_integers", {16, 8}), printing("narrow_integers", {2, 3, 16}),
        printing("wide_longs_and_floats", {16, 16})}},
      {"vector_loops", vector_loops()},
      {"atomic_order", atomics()}};
  return answers;
}

}  // namespace clb::known
