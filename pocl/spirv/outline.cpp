#include "outline.hpp"

#include <cstring>
#include <map>
#include <set>

namespace clb_spirv {
namespace {

// Numbers from the SPIR-V specification.
constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kPhysical64 = 2;
constexpr uint32_t kOpenClMemoryModel = 2;
constexpr uint32_t kKernelExecutionModel = 6;
constexpr uint32_t kSpecIdDecoration = 1;
enum Opcode : uint16_t {
  kMemoryModel = 14,
  kEntryPoint = 15,
  kTypeBool = 20,
  kTypeInt = 21,
  kTypeFloat = 22,
  kSpecConstantTrue = 48,
  kSpecConstantFalse = 49,
  kSpecConstant = 50,
  kFunction = 54,
  kFunctionEnd = 56,
  kDecorate = 71,
};

// Past the end this returns zero, which is not a valid id.
uint32_t word_of(std::string_view bytes, size_t index) {
  uint32_t word = 0;
  if (index < bytes.size() / sizeof word) std::memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
  return word;
}

class Scanner {
 public:
  Outline scan(std::string_view module) {
    check_version(word_of(module, 1));
    for (size_t at = 4 * kHeaderWords; at < module.size();) {
      const size_t bytes = size_t{4} * (word_of(module.substr(at), 0) >> 16);
      if (bytes == 0 || bytes > module.size() - at) {
        note("the instruction at byte " + std::to_string(at) +
             (bytes == 0 ? " has no length" : " is cut short"));
        break;
      }
      take(module.substr(at, bytes));
      at += bytes;
    }
    if (!has_memory_model_) note("it names no memory model");
    if (in_function_) note("it ends inside a function");
    if (!missing_kernels_.empty()) note("one of its entry points has no function");
    return outline_;
  }

 private:
  void note(const std::string& problem) {
    if (outline_.problem.empty()) outline_.problem = problem;
  }

  void check_version(uint32_t version) {
    const uint32_t major = version >> 16;
    const uint32_t minor = version >> 8 & 0xff;
    if (major != 1 || minor > kNewestMinorVersion)
      note("its version is " + std::to_string(major) + "." + std::to_string(minor) +
           ", and the device takes 1.0 to 1." + std::to_string(kNewestMinorVersion));
  }

  void take(std::string_view instruction) {
    const auto operand = [&](size_t index) { return word_of(instruction, 1 + index); };
    switch (word_of(instruction, 0) & 0xffff) {
      case kMemoryModel:
        has_memory_model_ = true;
        if (operand(1) != kOpenClMemoryModel) note("its memory model is not OpenCL");
        if (operand(0) != kPhysical64) note("its addressing model is not Physical64; compile for spir64");
        break;
      case kEntryPoint:
        if (operand(0) != kKernelExecutionModel) note("one of its entry points is not a kernel");
        outline_.has_kernels = true;
        missing_kernels_.insert(operand(1));
        break;
      case kDecorate:
        if (operand(1) == kSpecIdDecoration) spec_ids_[operand(0)] = operand(2);
        break;
      case kTypeBool:
        type_bytes_[operand(0)] = 1;
        break;
      case kTypeInt:
      case kTypeFloat:
        type_bytes_[operand(0)] = operand(1) / 8;
        break;
      case kSpecConstantTrue:
      case kSpecConstantFalse:
      case kSpecConstant:
        if (const auto id = spec_ids_.find(operand(1)); id != spec_ids_.end())
          add_spec_constant({id->second, type_bytes_[operand(0)]});
        break;
      case kFunction:
        if (in_function_) note("one of its functions starts inside another");
        in_function_ = true;
        missing_kernels_.erase(operand(1));
        break;
      case kFunctionEnd:
        in_function_ = false;
        break;
      default:
        break;
    }
  }

  void add_spec_constant(SpecConstant constant) {
    // PoCL copies the value into 8 bytes.
    if (constant.bytes >= 1 && constant.bytes <= 8)
      outline_.spec_constants.push_back(constant);
    else
      note("its specialisation constant " + std::to_string(constant.id) + " does not have 1 to 8 bytes");
  }

  Outline outline_;
  std::map<uint32_t, uint32_t> spec_ids_;
  std::map<uint32_t, uint32_t> type_bytes_;
  std::set<uint32_t> missing_kernels_;
  bool has_memory_model_ = false;
  bool in_function_ = false;
};

}  // namespace

bool has_spirv_header(std::string_view module) {
  return module.size() >= 4 * kHeaderWords && word_of(module, 0) == kMagic;
}

Outline outline_of(std::string_view module) {
  return Scanner().scan(module);
}

}  // namespace clb_spirv
