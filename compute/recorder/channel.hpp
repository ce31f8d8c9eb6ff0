#pragma once

// The recorder's end of its ring buffer. Any thread may use it, but not a signal handler.

#include <string>
#include <string_view>

#include "compute/recorder/ring.hpp"

namespace warpglass::recorder {

/// Creates this process's ring buffer in a folder. Throws RunError.
void open_channel(const std::string& folder);
Ring& ring();

/// False in a child that was forked, and once Warpglass has stopped reading.
bool is_recording();

/// Waits for room, if the buffer is full.
void send(RecordType type, const void* record, std::size_t bytes);

template <class Record>
void send(RecordType type, const Record& record) {
  send(type, &record, sizeof(record));
}

/// A string's number. It is sent the first time.
std::uint32_t intern(std::string_view text);

void send_note(std::string_view text);

}  // namespace warpglass::recorder
