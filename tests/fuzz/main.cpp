// libFuzzer's entry points. CLBOOTSTRAP_FUZZ_TARGET names the parser.
#include <cstdlib>

#include "mutation.hpp"
#include "properties.hpp"

namespace {

clb::fuzz::Target chosen_target() {
  const char* name = std::getenv("CLBOOTSTRAP_FUZZ_TARGET");
  for (const auto& target : clb::fuzz::targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  throw std::invalid_argument("CLBOOTSTRAP_FUZZ_TARGET must name a folder of tests/fuzz/seeds");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto check = chosen_target().check;
  check({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, max_size);
  clb::fuzz::Random random(seed);
  return clb::fuzz::mutated({data, size}, random).copy(data, max_size);
}
