#include "transposes.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace clbootstrap {
using namespace llvm;

namespace {

unsigned elements_in_128_bits(const Value* vector) {
  return 128 / vector->getType()->getScalarSizeInBits();
}

// Elements beyond the vector's end are poison.
Value* slice_of(IRBuilder<>& builder, Value* vector, unsigned first, unsigned count) {
  const unsigned inside = std::min(count, part_count(vector->getType()) - first);
  return builder.CreateShuffleVector(vector, createSequentialMask(first, inside, count - inside));
}

Value* joined(IRBuilder<>& builder, const Parts& vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(builder, vectors);
}

// The two or four rows hold a square of elements in each 128 bits. Transposes each square.
Parts transpose_squares(IRBuilder<>& builder, const Parts& rows) {
  const auto side = static_cast<int>(rows.size());
  const auto width = static_cast<int>(part_count(rows.front()->getType()));
  const auto mix = [&](Value* left, Value* right, ArrayRef<int> pattern) {
    SmallVector<int, 64> picks;
    for (int start = 0; start < width; start += side)
      for (const int pick : pattern) picks.push_back(start + pick % side + pick / side * width);
    return builder.CreateShuffleVector(left, right, picks);
  };
  if (side == 2) return {mix(rows[0], rows[1], {0, 2}), mix(rows[0], rows[1], {1, 3})};
  Parts columns;
  for (const int half : {0, 2}) {
    Value* upper = mix(rows[0], rows[1], {half, half + 4, half + 1, half + 5});
    Value* lower = mix(rows[2], rows[3], {half, half + 4, half + 1, half + 5});
    columns.push_back(mix(upper, lower, {0, 1, 4, 5}));
    columns.push_back(mix(upper, lower, {2, 3, 6, 7}));
  }
  return columns;
}

}  // namespace

bool is_worth_transposing(const Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  return type->isVectorTy() && (bits == 32 || bits == 64) && bits * part_count(type) > 64;
}

Parts transpose_to_parts(IRBuilder<>& builder, const Parts& lanes) {
  const unsigned side = elements_in_128_bits(lanes.front());
  const unsigned count = part_count(lanes.back()->getType());
  Parts parts;
  for (unsigned first = 0; first < count; first += side) {
    Parts rows;
    for (unsigned row = 0; row < side; ++row) {
      Parts slices;
      for (unsigned lane = row; lane < lanes.size(); lane += side)
        slices.push_back(slice_of(builder, lanes[lane], first, side));
      rows.push_back(joined(builder, slices));
    }
    parts.append(transpose_squares(builder, rows));
  }
  parts.truncate(count);
  return parts;
}

Parts transpose_to_lanes(IRBuilder<>& builder, const Parts& parts) {
  const unsigned side = elements_in_128_bits(parts.front());
  SmallVector<Parts, 4> squares;
  for (ArrayRef<Value*> left = parts; !left.empty();
       left = left.drop_front(std::min<size_t>(side, left.size()))) {
    Parts rows(left.take_front(side));
    rows.resize(side, PoisonValue::get(parts.front()->getType()));
    squares.push_back(transpose_squares(builder, rows));
  }
  Parts lanes;
  for (unsigned lane = 0; lane < part_count(parts.front()->getType()); ++lane) {
    Parts slices;
    for (const Parts& rows : squares)
      slices.push_back(slice_of(builder, rows[lane % side], lane - lane % side, side));
    lanes.push_back(slice_of(builder, joined(builder, slices), 0, parts.size()));
  }
  return lanes;
}

}  // namespace clbootstrap
