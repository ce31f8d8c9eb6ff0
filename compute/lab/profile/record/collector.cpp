#include "compute/lab/profile/record/collector.hpp"

#include <algorithm>
#include <cstring>

#include "compute/core/text.hpp"
#include "compute/lab/profile/record/assembly.hpp"

namespace warpglass::lab::profiler {
namespace {

template <class Record>
Record read_record(std::span<const std::byte> bytes) {
  Record record;
  std::memcpy(static_cast<void*>(&record), bytes.data(), std::min(bytes.size(), sizeof(record)));
  return record;
}

}  // namespace

int Collector::add_process(int id) {
  processes_.push_back({id});
  return static_cast<int>(processes_.size()) - 1;
}

void Collector::add_work(int process, const recorder::Work& work) {
  const ProcessTables& tables = processes_[process];
  const bool is_kernel = work.kind == WorkKind::kernel;
  if (work.kind <= WorkKind::range && (!is_kernel || work.name < tables.kernels.size())) {
    events_.add(process, work);
    live_.add(process, work, is_kernel ? tables.text(tables.kernels[work.name].symbol) : tables.text(0));
  }
}

void Collector::add(int process, recorder::RecordType type, std::span<const std::byte> record) {
  using namespace recorder;
  ProcessTables& tables = processes_[process];
  const std::string_view text(reinterpret_cast<const char*>(record.data()), record.size());
  switch (type) {
    case RecordType::string:
      tables.strings.emplace_back(text);
      break;
    case RecordType::stack:
      tables.stacks.emplace_back();
      for (; record.size() >= sizeof(StackFrame); record = record.subspan(sizeof(StackFrame))) {
        tables.stacks.back().push_back(read_record<StackFrame>(record));
      }
      break;
    case RecordType::note:
      if (std::find(notes_.begin(), notes_.end(), text) == notes_.end()) {
        notes_.emplace_back(text);
      }
      break;
    case RecordType::script_line: {
      const auto line = read_record<ScriptLine>(record);
      tables.script_lines[line.stack][{line.file, line.line}] += static_cast<double>(line.visit);
      break;
    }
    case RecordType::kernel:
      tables.kernels.push_back(read_record<Kernel>(record));
      break;
    case RecordType::call:
      events_.add(process, read_record<Call>(record));
      break;
    case RecordType::work:
      add_work(process, read_record<Work>(record));
      break;
    case RecordType::sample:
      events_.add(process, read_record<Sample>(record));
      break;
    case RecordType::counted_launch:
      if (const auto launch = read_record<CountedLaunch>(record); launch.kernel < tables.kernels.size()) {
        tables.counted_launches.push_back(launch);
      }
      break;
    case RecordType::kernel_line:
      tables.kernel_lines.push_back(read_record<recorder::KernelLine>(record));
      break;
  }
}

void Collector::finish(std::int64_t origin, Recording& into) {
  into.notes.insert(into.notes.end(), notes_.begin(), notes_.end());
  assemble(processes_, events_, origin, into);
}

}  // namespace warpglass::lab::profiler
