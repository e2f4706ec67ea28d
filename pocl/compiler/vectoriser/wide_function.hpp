// Writes the vector code for a work-item.
#pragma once

#include "lanes.hpp"
#include "shapes.hpp"

namespace clbootstrap {

// The new function takes the ID of the first of shapes.width() work-items, and the item's inputs. It returns
// true once it has run them, and false if they must be run one at a time instead.
llvm::Function* write_wide_function(const WorkItem& item, const Flow& flow, const Shapes& shapes,
                                    const VectorUnit& unit);

}  // namespace clbootstrap
