// Helpers for PoCL's conventions in a kernel's IR, and for the metadata that our passes leave for each other.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>
#include <optional>
#include <vector>

#include "launch.h"

namespace llvm {
class Loop;
}

namespace clbootstrap {

// Whether it is an add, or an "or" of operands with no common bits.
bool is_sum(const llvm::Instruction& instruction);

bool is_kernel(const llvm::Function& function);

// The kernel that the module is compiled for. It may call others.
llvm::Function* launched_kernel(llvm::Module& module);

// Clang gives a `local` variable no initial value, and every other variable one.
bool is_local_variable(const llvm::GlobalVariable& variable);

// kYield is not a real barrier: the work-item waits for nobody, and only lets the others run.
enum class Barrier { kYield, kSubGroup, kWorkGroup };
std::optional<Barrier> barrier_kind(const llvm::Function& function);
std::optional<Barrier> barrier_kind(const llvm::Instruction& instruction);
bool is_barrier(const llvm::Instruction& instruction);
void add_barrier(llvm::IRBuilder<>& builder, Barrier kind);
llvm::SmallVector<llvm::Instruction*, 8> barriers_of(llvm::Function& function);
// Adds a work-group barrier after the block's PHI nodes, unless a barrier is there already.
void add_barrier_at_start(llvm::BasicBlock& block);

// A kernel reads its IDs and sizes from global variables that are declared but never defined. This returns 0,
// 1 or 2 if `value` is a load of a local ID.
std::optional<unsigned> local_id_dimension(const llvm::Value* value);
// Whether `address` is one of those variables, and holds one value for the whole work-group.
bool is_group_variable(const llvm::Value* address);

llvm::IntegerType* size_type(const llvm::Module& module);
// The work-group's size in one dimension; 0 if it is known only at run time.
uint64_t fixed_local_size(const llvm::Module& module, unsigned dimension);
// Whether the code is only for launches without a global offset.
bool has_no_global_offset(const llvm::Module& module);
llvm::Value* local_size(llvm::IRBuilder<>& builder, unsigned dimension);
llvm::Value* items_in_group(llvm::IRBuilder<>& builder);
// Returns the size of every sub-group but the last, which may be smaller.
unsigned sub_group_size(const llvm::Function& kernel);

// Returns what add_launch_constant() has recorded.
std::vector<clbootstrap_launch_constant> launch_constants_of(const llvm::Function& kernel);

// A group array is an alloca that the whole work-group shares, like PoCL's context arrays. It has an element
// for each work-item, and `spare` more. Any other alloca is a private variable, which work-items may reuse
// one after another.
llvm::AllocaInst* add_group_array(llvm::IRBuilder<>& builder, llvm::Type* element, llvm::Align align,
                                  uint64_t spare = 0);
bool is_group_array(const llvm::Value* value);
// One variable for the whole work-group. It counts as a group array.
llvm::AllocaInst* add_group_variable(llvm::IRBuilder<>& builder, llvm::Type* type);
// A variable in which the work-items of a region all leave the same value, for the code after their loop. It
// counts as a group array.
llvm::AllocaInst* add_group_result(llvm::IRBuilder<>& builder, llvm::Type* type);
bool is_group_result(const llvm::Value* value);
// Returns the bytes that the group arrays take per work-item, if the work-group's size is not fixed.
uint64_t dynamic_bytes_per_item(const llvm::Module& module);

// The metadata of a loop whose iterations are work-items. `trips` is 0 if it is not fixed.
llvm::MDNode* work_item_loop_id(llvm::LLVMContext& context, uint64_t trips, bool keep_scalar);
// Returns the `trips` given to work_item_loop_id, or nothing for any other loop.
std::optional<uint64_t> work_item_trips(const llvm::Loop& loop);

// Work-items may call this declared function in any order between two barriers.
void allow_in_lock_step(llvm::Function& function);
bool is_allowed_in_lock_step(const llvm::Function& function);

// Embeds a string for the driver to read from the kernel's object file.
void add_text_symbol(llvm::Module& module, llvm::StringRef name, llvm::StringRef text);

// A hint that neighbouring work-items nearly always take this branch the same way, or load the same value.
void mark_as_likely_uniform(llvm::Instruction& instruction);
bool is_likely_uniform(const llvm::Instruction& instruction);

}  // namespace clbootstrap
