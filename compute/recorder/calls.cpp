#include "compute/recorder/calls.hpp"

#include <cstring>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "compute/core/device/cuda_driver.hpp"
#include "compute/core/device/cupti.hpp"
#include "compute/recorder/activities.hpp"
#include "compute/recorder/api_functions.hpp"
#include "compute/recorder/call_gate.hpp"
#include "compute/recorder/channel.hpp"
#include "compute/recorder/host_buffers.hpp"
#include "compute/recorder/host_threads.hpp"
#include "compute/recorder/kernel_counting.hpp"
#include "compute/recorder/kernel_lines.hpp"
#include "compute/recorder/printing_kernels.hpp"
#include "compute/recorder/sass_profiler.hpp"

namespace warpglass::recorder {
namespace {

using Role = ApiFunction::Role;

struct TracedFunction : ApiFunction {
  std::uint32_t number = 0;  ///< The string of its name.
};

/// The traced functions of a domain, by callback ID.
std::vector<TracedFunction>& functions(CUpti_CallbackDomain domain) {
  static auto& tables = *new std::array<std::vector<TracedFunction>, 2>;
  return tables[domain == CUPTI_CB_DOMAIN_RUNTIME_API ? 1 : 0];
}

/// A thread's call in progress. The runtime's functions call the driver's, which give the details.
struct OpenCall {
  Call call;
  int depth = 0;
  bool is_in_recorder = false;
  bool is_upload = false;
  std::int64_t overhead = 0;
  std::int64_t total_overhead = 0;

  // The unsuccessful polls since the last other call.
  int polls = 0;
  std::int64_t first_poll = 0;
};

thread_local OpenCall open_call;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

std::uint32_t current_stack(CallKind kind) {
  Backtrace stack;
  stack.capture();
  const auto [number, visits] = intern(stack);

  // Python's traceback is slow, so it is taken for a few visits, and fewer for a program's many launches.
  const bool is_common = kind == CallKind::launch || kind == CallKind::other;
  if (runs_python() && (is_common ? visits == 1 || visits == 16 : visits <= 8 || visits % 101 == 0)) {
    ScriptTraceback traceback;
    traceback.capture(this_thread().scratch);
    if (ScriptLine place = traceback.user_line(); place.file != 0) {
      place.stack = number;
      place.visit = visits;
      send(RecordType::script_line, place);
    }
  }
  return number;
}

void note_failure(const TracedFunction& function, int status) {
  static auto& mutex = *new std::mutex;
  static auto& reported = *new std::set<int>;
  const std::lock_guard lock(mutex);
  if (reported.insert(status).second) {
    const char* text = nullptr;
    WG_DRIVER(cuGetErrorString)(static_cast<CUresult>(status), &text);
    send_note("The program's call of " + function.name + " failed with error " + std::to_string(status) +
              (text != nullptr ? std::string(": ") + text : "") + ".");
  }
}

void begin_call(const TracedFunction& function, const CUpti_CallbackData& data) {
  const std::int64_t entered = now();
  HostThread& thread = this_thread();
  thread.outside_since = 0;
  call_gate().pass();
  Call& call = open_call.call;
  call = {
      .correlation = data.correlationId, .thread = thread.id, .name = function.number, .kind = function.kind};

  // The stack is unwound while the GPU is busy: before a wait, but after a launch.
  call.stack = call.kind == CallKind::wait ? current_stack(call.kind) : 0;
  call.start = now();
  open_call.overhead += call.start - entered;
}

/// A loop of polls counts as one wait. Returns false for a poll that failed.
bool merge_polls(const TracedFunction& function, int status) {
  Call& call = open_call.call;
  if (function.role == Role::poll && status == CUDA_ERROR_NOT_READY) {
    open_call.first_poll = open_call.polls++ == 0 ? call.start : open_call.first_poll;
    return false;
  }
  if (std::exchange(open_call.polls, 0) > 1 && function.role == Role::poll) {
    call.start = open_call.first_poll;
    call.kind = CallKind::wait;
    open_call.overhead = 0;
  }
  return true;
}

void end_call(const TracedFunction& function, const CUpti_CallbackData& data) {
  Call& call = open_call.call;
  call.end = now();
  const int status = function.kind != CallKind::other || function.role == Role::poll
                         ? *static_cast<const int*>(data.functionReturnValue)
                         : 0;
  if (merge_polls(function, status)) {
    call.stack = call.stack != 0 ? call.stack : current_stack(call.kind);
    if (status != 0) {
      note_failure(function, status);
    } else if (call.host_address != 0) {
      call.host_hash = hash_some_copies(call, open_call.is_upload);
    }
    call.overhead = std::exchange(open_call.overhead, 0);
    open_call.total_overhead += call.overhead;
    send(RecordType::call, call);
  }
  const std::int64_t left = now();
  open_call.overhead += left - call.end;
  this_thread().outside_since = left;
}

void note_copy(Role role, const cuMemcpy_params& copy) {
  const auto is_host = [](CUdeviceptr address) { return memory_type(address) <= MemoryType::pinned; };
  open_call.is_upload = role == Role::upload || (role == Role::any_copy && is_host(copy.src));
  if (open_call.is_upload || role == Role::download || is_host(copy.dst)) {
    open_call.call.host_address = open_call.is_upload ? copy.src : copy.dst;
  }
  open_call.call.bytes = copy.ByteCount;
}

Launch launch_of(Role role, const CUpti_CallbackData& data) {
  Launch launch{data.symbolName, data.context, data.correlationId};
  const auto take = [&](const auto& grid, const auto& call) {
    launch.blocks = std::uint64_t{grid.gridDimX} * grid.gridDimY * grid.gridDimZ;
    launch.block_threads = static_cast<int>(grid.blockDimX * grid.blockDimY * grid.blockDimZ);
    launch.dynamic_shared_bytes = static_cast<int>(grid.sharedMemBytes);
    launch.function = call.f;
    launch.parameters = call.kernelParams;
  };
  if (role == Role::launch) {
    const auto& call = *static_cast<const cuLaunchCooperativeKernel_params*>(data.functionParams);
    take(call, call);
    launch.is_plain = std::strstr(data.functionName, "Cooperative") == nullptr;
  } else {
    const auto& call = *static_cast<const cuLaunchKernelEx_params*>(data.functionParams);
    take(*call.config, call);
    launch.is_plain = call.config->numAttrs == 0;
  }
  return launch;
}

/// Leaves the time since the call started out of it, as the recorder's.
void restart_call() {
  const std::int64_t time = now();
  open_call.overhead += time - std::exchange(open_call.call.start, time);
}

void enter(const TracedFunction& function, const CUpti_CallbackData& data) {
  if (open_call.depth++ == 0) {
    begin_call(function, data);
  }
  switch (function.role) {
    case Role::upload:
    case Role::download:
    case Role::any_copy:
      note_copy(function.role, *static_cast<const cuMemcpy_params*>(data.functionParams));
      break;
    case Role::allocation:
      open_call.call.bytes = static_cast<const cuMemAlloc_v2_params*>(data.functionParams)->bytesize;
      break;
    case Role::launch:
    case Role::launch_ex:
      begin_counting_if_wanted(launch_of(function.role, data));
      break;
    default:
      note_for_counting(function.role);
  }
}

void leave(const TracedFunction& function, const CUpti_CallbackData& data) {
  if (open_call.depth == 0) {
    return;  // the call was under way when the recorder started
  }
  if ((function.role == Role::launch || function.role == Role::launch_ex) && end_counting()) {
    restart_call();
  }
  if (--open_call.depth == 0) {
    end_call(function, data);
  }
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
    trace_managed_memory();
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    SassProfiler::leave(data.context);
  } else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    keep_if_it_has_lines({module.pCubin, module.cubinSize});
    note_printing_kernels({module.pCubin, module.cubinSize});
  }
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  // The recorder's own calls are not traced, but they may load the program's modules.
  if (!is_recording() || (open_call.is_in_recorder && domain != CUPTI_CB_DOMAIN_RESOURCE)) {
    return;
  }
  const int saved_errno = errno;
  const bool was_in_recorder = std::exchange(open_call.is_in_recorder, true);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    } else {
      const auto& call = *static_cast<const CUpti_CallbackData*>(data);
      (call.callbackSite == CUPTI_API_ENTER ? enter : leave)(functions(domain)[id], call);
    }
  } catch (const std::exception& error) {
    send_note(std::string("A call could not be recorded: ") + error.what() + ".");
  }
  open_call.is_in_recorder = was_in_recorder;
  errno = saved_errno;
}

void enable_domain(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain) {
  // A later CUPTI has more functions than these headers.
  constexpr CUpti_CallbackId ids = 2048;
  functions(domain).resize(ids);
  for (CUpti_CallbackId id = 1; id < ids; ++id) {
    const char* name = nullptr;
    if (WG_CUPTI(cuptiGetCallbackName)(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) {
      continue;
    }
    if (const std::optional<ApiFunction> function = classify(name)) {
      functions(domain)[id] = {*function, intern(function->name)};
      WG_CUPTI(cuptiEnableCallback)(1, subscriber, domain, id);
    }
  }
}

}  // namespace

void trace_calls() {
  CUpti_SubscriberHandle subscriber = nullptr;
  WG_CHECK_CUPTI(cuptiSubscribe, &subscriber, on_callback, nullptr);
  enable_domain(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
  enable_domain(subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  for (const auto id : {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                        CUPTI_CBID_RESOURCE_MODULE_LOADED}) {
    WG_CHECK_CUPTI(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
}

std::int64_t callback_time() {
  return open_call.total_overhead + open_call.overhead;
}

}  // namespace warpglass::recorder
