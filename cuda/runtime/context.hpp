// The driver's context of the calling thread, which the runtime's own functions do not show.
#pragma once

namespace swarmfit::gpu {

// Null if the thread has none.
void* current_context();
void set_current_context(void* context);

// No other context of the process has this number, not even one on the same GPU after a reset.
unsigned long long current_context_id();

}  // namespace swarmfit::gpu
