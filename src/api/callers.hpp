// Calls a C++ function for a black box's job.
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "problem/functor.hpp"
#include "swarmfit/calls.hpp"

namespace swarmfit {

// The first that the function has thrown. To the job, each is a failed call.
using Thrown = std::shared_ptr<std::exception_ptr>;

// With more than one worker, each call has a thread of its own.
Caller function_caller(std::function<Reply(const Call&)> function, int workers, Thrown thrown);
Caller batch_caller(BatchFunction function, Thrown thrown);

}  // namespace swarmfit
