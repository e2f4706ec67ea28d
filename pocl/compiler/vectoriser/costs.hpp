// Guesses how long a work-item takes, alone and in vector code. No result depends on it.
#pragma once

#include "lanes.hpp"
#include "shapes.hpp"

namespace clbootstrap {

// In simple instructions, of which a CPU does about three in a cycle.
class Costs {
 public:
  // Before the vectors of the item's function are split.
  Costs(const WorkItem& item, const VectorUnit& unit);

  double alone(const Flow& flow) const;
  // For all of shapes.width() work-items.
  double together(const Flow& flow, const Shapes& shapes) const;
  // The size of the vector code.
  double length(const Flow& flow, const Shapes& shapes) const;

 private:
  VectorUnit unit_;
  llvm::DenseMap<const llvm::BasicBlock*, double> alone_;
};

}  // namespace clbootstrap
