#pragma once

struct CUstream_st;

namespace warpglass {

/// Launches one thread that spins for `cycles` clock cycles. 0 makes an empty kernel.
void delay_stream(CUstream_st* stream, int cycles) noexcept;

}  // namespace warpglass
