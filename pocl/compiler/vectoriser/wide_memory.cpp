// No byte of shared memory is written but those that an active lane writes. A load may also read what lies
// between the elements of two active lanes, which is in the same buffer, and throws it away.
#include "wide_memory.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "../cpu_features.hpp"
#include "gathers.hpp"
#include "indices.hpp"
#include "rewrites.hpp"
#include "transposes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

int64_t bytes_per_element(Instruction& access) {
  return static_cast<int64_t>(
      access.getModule()->getDataLayout().getTypeAllocSize(getLoadStoreType(&access)->getScalarType()));
}

// One row of a private variable's interleaved words, which all lanes have and nobody else sees.
bool is_private_row(Instruction& access, const Shapes& shapes) {
  const auto* address = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(&access));
  return is_interleaved(access) && address != nullptr && shapes[address->getPointerOperand()].is_uniform();
}

class AccessWriter {
 public:
  AccessWriter(Instruction& access, Value* mask, WideValues& values, const VectorUnit& unit)
      : access_(access),
        mask_(mask),
        values_(values),
        unit_(unit),
        builder_(values.builder()),
        address_(getLoadStorePointerOperand(&access)),
        type_(getLoadStoreType(&access)),
        width_(static_cast<int>(values.width())),
        count_(static_cast<int>(part_count(type_))),
        bytes_(static_cast<int>(bytes_per_element(access))),
        stride_(guessed_stride(address_, values.shapes())),
        align_(std::min(getLoadStoreAlignment(&access), Align(bytes_))) {}

  Parts last_lane() {
    Value* bits = mask_bits(builder_, mask_);
    Value* last =
        builder_.CreateSub(ConstantInt::get(bits->getType(), width_ - 1),
                           builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, builder_.getTrue()));
    store_lane(is_all_active(mask_) ? builder_.getInt32(width_ - 1) : last);
    return {};
  }

  Parts contiguous(const Access& plan, function_ref<BasicBlock*()> scalar_fallback) {
    Value* usable = values_.stride_holds(address_);
    if (values_.shapes()[address_].kind == Shape::kUnlessWrapped && values_.shapes().can_fall_back(access_)) {
      BasicBlock* next = new_block();
      builder_.CreateCondBr(usable, next, scalar_fallback(), mostly_true());
      builder_.SetInsertPoint(next);
      usable = builder_.getTrue();
    }
    if (!plan.takes_mask && !is_all_active(mask_))
      usable = builder_.CreateLogicalAnd(every_lane(builder_, mask_), usable);
    Value* mask = plan.takes_mask && !is_all_active(mask_) ? mask_ : nullptr;
    return else_lane_by_lane(
        usable, [&] { return isa<LoadInst>(access_) ? load_contiguous(mask) : store_contiguous(mask); });
  }

  // A store is a load, a blend and a full store, which is quicker than a masked store. That is safe because
  // the inactive lanes' words exist and are private.
  Parts private_row() {
    if (isa<StoreInst>(access_) && is_all_active(mask_)) return store_contiguous(nullptr);
    Parts old = load_contiguous(nullptr);
    if (isa<LoadInst>(access_)) return old;
    Value* blend = builder_.CreateSelect(mask_, values_.parts(access_.getOperand(0)).front(), old.front());
    builder_.CreateAlignedStore(blend, span_address(0), align_);
    return {};
  }

  Parts contiguous_if_consecutive(function_ref<Parts()> otherwise) {
    const VaryingIndex index = varying_index(address_, values_.shapes());
    Value* all = builder_.CreateFreeze(values_.parts(*index.use).front());
    Value* steps = builder_.CreateMul(builder_.CreateStepVector(all->getType()),
                                      ConstantInt::get(all->getType(), stride_ / index.scale));
    Value* first = builder_.CreateVectorSplat(width_, builder_.CreateExtractElement(all, uint64_t{0}));
    Value* in_place = builder_.CreateICmpEQ(all, builder_.CreateAdd(first, steps));
    return fast_or_slow_path(
        every_lane(builder_, mask_and(builder_, mask_, in_place)),
        [&] { return isa<LoadInst>(access_) ? load_contiguous(nullptr) : store_contiguous(nullptr); },
        otherwise);
  }

  Parts gather_or_scatter() {
    if (auto* load = dyn_cast<LoadInst>(&access_)) return gather(*load, mask_, values_);
    scatter(cast<StoreInst>(access_), mask_, values_);
    return {};
  }

  Parts scalarised() {
    if (isa<LoadInst>(access_)) return load_scalarised();
    return else_lane_by_lane(every_lane(builder_, mask_), [&] {
      if (is_worth_transposing(type_))
        store_transposed([&](int lane) { return values_.in_lane(address_, builder_.getInt32(lane)); });
      else
        for (int lane = 0; lane < width_; ++lane) store_lane(builder_.getInt32(lane));
      return Parts();
    });
  }

 private:
  BasicBlock* new_block() const {
    return BasicBlock::Create(builder_.getContext(), "", builder_.GetInsertBlock()->getParent());
  }

  MDNode* mostly_true() const { return MDBuilder(builder_.getContext()).createBranchWeights(200, 1); }

  Instruction* tagged(Instruction* copy) const {
    copy->copyMetadata(access_, {LLVMContext::MD_tbaa});
    return copy;
  }

  Parts else_lane_by_lane(Value* condition, function_ref<Parts()> fast_path) {
    return fast_or_slow_path(condition, fast_path, [&] { return values_.run_lane_by_lane(access_, mask_); });
  }

  Parts fast_or_slow_path(Value* condition, function_ref<Parts()> fast_path,
                          function_ref<Parts()> slow_path) {
    if (condition == builder_.getTrue()) return fast_path();
    BasicBlock* ways[] = {new_block(), new_block()};
    BasicBlock* after = new_block();
    builder_.CreateCondBr(condition, ways[0], ways[1], mostly_true());
    Parts results[2];
    for (const int way : {0, 1}) {
      builder_.SetInsertPoint(ways[way]);
      results[way] = way == 0 ? fast_path() : slow_path();
      ways[way] = builder_.CreateBr(after)->getParent();
    }
    builder_.SetInsertPoint(after);
    Parts merged;
    for (size_t part = 0; part < results[0].size(); ++part) {
      PHINode* phi = builder_.CreatePHI(results[0][part]->getType(), 2);
      for (const int way : {0, 1}) phi->addIncoming(results[way][part], ways[way]);
      merged.push_back(phi);
    }
    return merged;
  }

  // Returns the address `offset` bytes after the lowest address of any lane.
  Value* span_address(int64_t offset) const {
    Value* first = values_.start_of_stride(address_);
    offset += std::min<int64_t>(stride_, 0) * (width_ - 1);
    return builder_.CreateGEP(builder_.getInt8Ty(), first, builder_.getInt64(offset));
  }

  int position_in_span(int lane) const { return stride_ < 0 ? width_ - 1 - lane : lane; }

  Value* in_memory_order(Value* mask) const {
    return stride_ < 0 ? builder_.CreateVectorReverse(mask) : mask;
  }

  Value* address_in_span(int lane) const { return span_address(position_in_span(lane) * std::abs(stride_)); }

  // AVX-512 has good shuffles across the whole of two registers.
  bool uses_transpose() const {
    return is_worth_transposing(type_) && !unit_.has_mask_registers &&
           std::abs(stride_) >= int64_t{count_} * bytes_;
  }

  Parts load_transposed() {
    // Three elements are quicker to load with a fourth, which all but the highest lane have after them.
    const bool widens = count_ == 3 && bytes_ == 4;
    Type* widened = FixedVectorType::get(type_->getScalarType(), 4);
    Parts lanes;
    for (int lane = 0; lane < width_; ++lane) {
      Value* address = address_in_span(lane);
      lanes.push_back(widens && position_in_span(lane) < width_ - 1
                          ? builder_.CreateAlignedLoad(widened, address, align_)
                          : tagged(builder_.CreateAlignedLoad(type_, address, align_)));
    }
    Parts parts = transpose_to_parts(builder_, lanes);
    parts.truncate(count_);
    return parts;
  }

  void store_transposed(function_ref<Value*(int lane)> address_of) {
    const Parts lanes = transpose_to_lanes(builder_, values_.parts(access_.getOperand(0)));
    for (int lane = 0; lane < width_; ++lane)
      tagged(builder_.CreateAlignedStore(lanes[lane], address_of(lane), align_));
  }

  Parts load_contiguous(Value* mask) {
    if (uses_transpose()) return load_transposed();
    Type* vector = values_.vector_of(type_->getScalarType());
    if (mask != nullptr)
      return {in_memory_order(tagged(builder_.CreateMaskedLoad(
          vector, span_address(0), align_, in_memory_order(mask), Constant::getNullValue(vector))))};

    // In units of an element or, if the stride is no multiple of that, of a byte. The last piece overlaps the
    // one before it, so as to end with the last element.
    const int unit = stride_ % bytes_ == 0 ? bytes_ : 1;
    const int step = static_cast<int>(std::abs(stride_)) / unit;
    const int per_element = bytes_ / unit;
    const int span = step * (width_ - 1) + count_ * per_element;
    const int piece = 1 << Log2_32(span);
    Type* piece_type =
        FixedVectorType::get(unit == bytes_ ? type_->getScalarType() : builder_.getInt8Ty(), piece);
    const auto load_at = [&](int start) {
      return builder_.CreateAlignedLoad(piece_type, span_address(int64_t{start} * unit),
                                        std::min(align_, Align(unit)));
    };
    Instruction* low = load_at(0);
    Value* high = span == piece ? static_cast<Value*>(PoisonValue::get(piece_type)) : load_at(span - piece);
    if (span == piece && step == count_ * per_element) tagged(low);

    Parts parts;
    for (int part = 0; part < count_; ++part) {
      SmallVector<int, 64> picks;
      for (int lane = 0; lane < width_; ++lane)
        for (int within = 0; within < per_element; ++within) {
          const int at = position_in_span(lane) * step + part * per_element + within;
          picks.push_back(at < piece ? at : at + 2 * piece - span);
        }
      parts.push_back(builder_.CreateBitCast(builder_.CreateShuffleVector(low, high, picks), vector));
    }
    return parts;
  }

  Parts store_contiguous(Value* mask) {
    if (uses_transpose()) {
      store_transposed([&](int lane) { return address_in_span(lane); });
      return {};
    }
    const Parts parts = values_.parts(access_.getOperand(0));
    SmallVector<int, 64> picks;
    for (int lane = 0; lane < width_; ++lane)
      for (int part = 0; part < count_; ++part) picks.push_back(part * width_ + position_in_span(lane));
    Value* whole = builder_.CreateShuffleVector(
        count_ == 1 ? parts.front() : concatenateVectors(builder_, parts), picks);
    Value* address = span_address(0);
    const auto plainly = [&] {
      tagged(builder_.CreateAlignedStore(whole, address, align_));
      return Parts();
    };
    const auto masked = [&] {
      tagged(builder_.CreateMaskedStore(whole, address, align_, in_memory_order(mask)));
      return Parts();
    };
    if (mask == nullptr) return plainly();
    // AVX2's masked store takes AMD's older CPUs dozens of operations, whatever the mask.
    return unit_.has_mask_registers ? masked()
                                    : fast_or_slow_path(every_lane(builder_, mask), plainly, masked);
  }

  // An inactive lane loads from the first active lane's address, which needs no branch.
  Parts load_scalarised() {
    Value* first = first_lane(builder_, mask_);
    SmallDenseMap<Value*, Value*, 4> filled;
    const auto fill_inactive_lanes = [&](Value* vector) {
      Value*& known = filled[vector];
      if (known == nullptr)
        known = builder_.CreateSelect(
            mask_, vector, builder_.CreateVectorSplat(width_, builder_.CreateExtractElement(vector, first)));
      return known;
    };
    Parts pieces;
    for (int lane = 0; lane < width_; ++lane) {
      Value* number = builder_.getInt32(lane);
      Value* address = is_all_active(mask_) ? values_.in_lane(address_, number)
                                            : values_.in_lane(address_, number, fill_inactive_lanes);
      pieces.push_back(tagged(builder_.CreateAlignedLoad(type_, address, getLoadStoreAlignment(&access_))));
    }
    if (!type_->isVectorTy()) return {join_parts(builder_, values_.vector_of(type_), pieces)};
    if (is_worth_transposing(type_)) return transpose_to_parts(builder_, pieces);
    Value* whole = concatenateVectors(builder_, pieces);
    Parts parts;
    for (int part = 0; part < count_; ++part)
      parts.push_back(builder_.CreateShuffleVector(whole, createStrideMask(part, count_, width_)));
    return parts;
  }

  void store_lane(Value* lane) {
    Value* value = values_.in_lane(access_.getOperand(0), lane);
    tagged(
        builder_.CreateAlignedStore(value, values_.in_lane(address_, lane), getLoadStoreAlignment(&access_)));
  }

  Instruction& access_;
  Value* mask_;
  WideValues& values_;
  const VectorUnit& unit_;
  IRBuilder<>& builder_;
  Value* address_;
  Type* type_;
  int width_;
  // The elements of one lane, and the size of each.
  int count_;
  int bytes_;
  int64_t stride_;
  Align align_;
};

}  // namespace

Access plan_access(Instruction& access, const Shapes& shapes, const VectorUnit& unit, bool masked) {
  const Shape shape = shapes[getLoadStorePointerOperand(&access)];
  if (shape.is_uniform()) return {Access::kLastLane};
  const Type* type = getLoadStoreType(&access);
  const int64_t bytes = bytes_per_element(access);
  const int64_t own = bytes * part_count(type);
  const bool is_scalar = !type->isVectorTy();
  if (is_scalar && shape.kind == Shape::kExact && shape.stride == own && is_private_row(access, shapes))
    return {Access::kPrivateRow, /*takes_mask=*/true, /*is_dense=*/true};
  if (!shape.is_varying()) {
    if (shape.stride == own || shape.stride == -own)
      return {Access::kContiguous,
              unit.has_masked_accesses && is_scalar &&
                  (bytes >= 4 || (unit.has_mask_registers && kMayUseAvx512Bw)),
              /*is_dense=*/true};
    const int64_t most = std::max(4 * bytes, 2 * own);
    if (isa<LoadInst>(access) && shape.stride >= -most && shape.stride <= most &&
        !type->getScalarType()->isPointerTy())
      return {Access::kContiguous};
  }
  // A gather or scatter is no quicker than scalar accesses whose addresses need not be extracted from a
  // vector.
  const bool has_known_addresses = shape.kind == Shape::kExact && !masked;
  auto* load = dyn_cast<LoadInst>(&access);
  const bool can_index = load != nullptr ? unit.has_masked_accesses && can_gather(*load)
                                         : unit.has_mask_registers && is_scalar && bytes >= 4 && masked;
  Access plan{can_index && !has_known_addresses ? Access::kGatherScatter : Access::kScalarised};
  plan.tries_contiguous = guessed_stride(getLoadStorePointerOperand(&access), shapes) == own;
  return plan;
}

Parts write_access(Instruction& access, Value* mask, WideValues& values, const VectorUnit& unit,
                   function_ref<BasicBlock*()> scalar_fallback) {
  const Access plan = plan_access(access, values.shapes(), unit, !is_all_active(mask));
  AccessWriter writer(access, mask, values, unit);
  if (plan.kind == Access::kLastLane) return writer.last_lane();
  if (plan.kind == Access::kPrivateRow) return writer.private_row();
  if (plan.kind == Access::kContiguous) return writer.contiguous(plan, scalar_fallback);
  const auto scattered = [&] {
    return plan.kind == Access::kGatherScatter ? writer.gather_or_scatter() : writer.scalarised();
  };
  return plan.tries_contiguous ? writer.contiguous_if_consecutive(scattered) : scattered();
}

}  // namespace clbootstrap
