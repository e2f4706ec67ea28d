// The cost model: estimates a work-item's time in scalar and in vector code. It affects only speed, never
// results.
#pragma once

#include "lanes.hpp"
#include "shapes.hpp"

namespace clbootstrap {

// The unit is one simple instruction, of which a CPU runs about three per cycle.
class Costs {
 public:
  // Construct this before split_vectors() has run on the item's function.
  Costs(const WorkItem& item, const VectorUnit& unit);

  double scalar(const Flow& flow) const;
  // Returns the cost of all shapes.width() work-items together.
  double vectorised(const Flow& flow, const Shapes& shapes) const;
  // The size of the vector code.
  double length(const Flow& flow, const Shapes& shapes) const;

 private:
  VectorUnit unit_;
  llvm::DenseMap<const llvm::BasicBlock*, double> scalar_;
};

}  // namespace clbootstrap
