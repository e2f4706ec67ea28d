#include "probe/known_answers.hpp"

#include <bit>
#include <cstdint>
#include <utility>

namespace clb::known {
namespace {

// Returns the input of the work-item that is `away` places further on in the same group.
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

// The expected output is pairs of a zero and a value, and then the values again.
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

// The expected output is a line for each vector width, with that many inputs.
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

std::vector<Answer> maths() {
  return {{"tangent_beside_a_huge_value", [](int i) { return in(i) + 1; }},
          {"exponent_beside_a_zero",
           [](int i) { return static_cast<int>(std::bit_width(static_cast<unsigned>(in(i)) + 1)); }},
          {"remainder_beside_a_zero", [](int i) { return (in(i) + 1) % kN - 1; }},
          {"fraction_of_negative_zero", [](int /*i*/) { return 1; }}};
}

std::vector<Answer> half() {
  return {{"exact_maths", [](int i) { return in(i) % 32 + 4 * kN + in(i) % 32 % 5 + (1 << kN); }},
          {"directed_conversions", [](int i) { return in(i) % 2 * 2; }},
          {"fraction_below_one", [](int /*i*/) { return 2047; }}};
}

std::vector<Answer> sub_groups() {
  // An odd group size makes the last sub-group short.
  constexpr std::size_t kOdd = 61;
  const auto everywhere = [](const char* kernel, int value) {
    return Answer{kernel, [=](int /*i*/) { return value; }, 4 * kOdd, {4 * kOdd}, {kOdd}};
  };
  return {everywhere("every_work_item_counted", kOdd), everywhere("scans_and_broadcasts", kN),
          everywhere("rounds_of_their_own", kN)};
}

std::vector<Answer> uneven_groups() {
  static constexpr int kCount = kItems - 9;
  const auto end_of_group = [](int i) { return std::min((i / kGroup + 1) * kGroup, kCount); };
  return {{"sizes_of_the_last_group",
           [=](int i) { return 1000 * kGroup + end_of_group(i) - i / kGroup * kGroup; },
           kCount,
           {kCount}},
          {"last_group_at_a_barrier", [=](int i) { return in(end_of_group(i) - 1); }, kCount, {kCount}}};
}

int bits_of_sum_least_and_most(int which) {
  int most = 0;
  for (int i = 0; i < kItems; ++i) most = std::max(most, in(i));
  return std::bit_cast<int>(static_cast<float>(which == 0 ? sum(0, kItems, in) : which == 1 ? -most : most));
}

int sum_along_the_chain(int i) {
  int total = 0;
  for (int step = 0, earlier = i, last = 2 * i; step < 48; ++step) {
    earlier = std::exchange(last, last - earlier);
    total += in(2 * kItems + last);
  }
  return total;
}

// These constants are from the headers of OpenCL 2.0 and 3.0.
constexpr cl_device_info kLargestProgramVariable = 0x104D;
constexpr cl_device_info kNonUniformGroups = 0x1065;

}  // namespace

const std::map<std::string, Kind>& kinds() {
  static const std::map<std::string, Kind> all{
      {"memory_order", {memory_order()}},
      {"struct_arguments", {struct_arguments()}},
      {"barriers", {barriers()}},
      {"private_arrays", {private_arrays()}},
      {"printf",
       {{printing("wide_integers", {16, 8}), printing("narrow_integers", {2, 3, 16}),
         printing("wide_longs_and_floats", {16, 16})}}},
      {"vector_loops", {vector_loops()}},
      {"atomic_order", {atomics()}},
      {"maths", {maths()}},
      {"half", {.answers = half(), .extension = "cl_khr_fp16"}},
      {"sub_groups",
       {.answers = sub_groups(), .extension = "cl_khr_subgroups", .needs_newer_language = true}},
      {"uneven_groups",
       {.answers = uneven_groups(),
        .feature = kNonUniformGroups,
        .feature_name = "non-uniform work-groups",
        .needs_newer_language = true}},
      {"program_variables",
       {.answers = {{"pointers_in_a_struct", [](int i) { return 7 + i % 2 * 2; }}},
        .feature = kLargestProgramVariable,
        .feature_name = "program-scope variables",
        .needs_newer_language = true}},
      {"float_atomics",
       {.answers = {{"sum_least_and_most", bits_of_sum_least_and_most, 3}},
        .extension = "cl_ext_float_atomics",
        .needs_newer_language = true}},
      {"compile_time", {{{"chain_of_indices", sum_along_the_chain}}}},
      {"image_formats",
       {.scenarios = image_scenarios(), .feature = CL_DEVICE_IMAGE_SUPPORT, .feature_name = "images"}},
      {"buffer_ends", {.scenarios = buffer_end_scenarios()}},
      {"events", {.scenarios = event_scenarios()}},
      {"error_codes", {.scenarios = error_code_scenarios()}},
      {"host_process", {.scenarios = host_process_scenarios()}}};
  return all;
}

}  // namespace clb::known
