// For kernels that check themselves. Such a kernel takes its values from a buffer, so that nothing
// is folded away, and ends by storing to `done`, so that it cannot pass without running.
#pragma once

#define CHECK(...) @assert((__VA_ARGS__), #__VA_ARGS__)
