// What a formula's form alone says about its lowest value. A row that reaches it needs no second
// search.
#pragma once

#include "formula/graph.hpp"

namespace swarmfit::each {

// A constant is its own lowest value, and a sum of squares or the like has 0. For anything else
// it is minus infinity.
double lowest_cost(formula::Expr cost);

}  // namespace swarmfit::each
