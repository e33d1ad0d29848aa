// Reads and prints the key `each`.
#pragma once

#include "apps/minimize/each/input.hpp"
#include "job/fields.hpp"

namespace swarmfit::each {

job::Format<TableInput> table_input();

}  // namespace swarmfit::each
