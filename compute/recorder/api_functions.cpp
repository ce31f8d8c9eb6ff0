#include "compute/recorder/api_functions.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <vector>

namespace warpglass::recorder {
namespace {

using Words = std::initializer_list<std::string_view>;
using Role = ApiFunction::Role;

bool has_any(std::string_view name, Words parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

CallKind kind_of(std::string_view name) {
  const bool is_async = has_any(name, {"Async"});
  if (has_any(name, {"Node", "HostFunc"})) {
    return CallKind::other;
  }
  if (has_any(name, {"Launch", "Memset"})) {
    return CallKind::launch;
  }
  if (has_any(name, {"Memcpy"})) {
    return is_async ? CallKind::async_copy : CallKind::copy;
  }
  if (has_any(name, {"Synchronize"})) {
    return CallKind::wait;
  }
  if (!is_async && has_any(name, {"Malloc", "Alloc", "HostRegister", "MemCreate", "ArrayCreate"})) {
    return CallKind::allocate;
  }
  return !is_async && has_any(name, {"Free", "HostUnregister", "MemRelease", "ArrayDestroy"})
             ? CallKind::free
             : CallKind::other;
}

Role role_of(std::string_view name) {
  static const std::vector<std::pair<Role, std::set<std::string_view>>> roles{
      {Role::poll, {"cudaEventQuery", "cudaStreamQuery", "cuEventQuery", "cuStreamQuery"}},
      {Role::upload, {"cuMemcpyHtoD", "cuMemcpyHtoDAsync"}},
      {Role::download, {"cuMemcpyDtoH", "cuMemcpyDtoHAsync"}},
      {Role::any_copy, {"cuMemcpy", "cuMemcpyAsync"}},
      {Role::allocation,
       {"cuMemAlloc", "cuMemAllocHost", "cuMemAllocManaged", "cuMemHostAlloc", "cuMemHostRegister"}},
      {Role::launch, {"cuLaunchKernel", "cuLaunchCooperativeKernel"}},
      {Role::launch_ex, {"cuLaunchKernelEx"}},
      {Role::new_stream, {"cuStreamCreate", "cuStreamCreateWithPriority"}},
      {Role::begin_capture, {"cuStreamBeginCapture", "cuStreamBeginCaptureToGraph"}},
      {Role::end_capture, {"cuStreamEndCapture"}},
      {Role::share_memory,
       {"cuIpcGetMemHandle", "cuIpcOpenMemHandle", "cuCtxEnablePeerAccess", "cuMemExportToShareableHandle",
        "cuMemImportFromShareableHandle", "cuStreamWaitValue32", "cuStreamWaitValue64"}}};
  for (const auto& [role, names] : roles) {
    if (names.contains(name)) {
      return role;
    }
  }
  return Role::none;
}

}  // namespace

std::optional<ApiFunction> classify(std::string_view name) {
  name.remove_prefix(std::min(name.size(), name.find_first_not_of('_')));
  name = name.substr(0, name.find('_'));
  const bool is_quick = has_any(name, {"Get", "SetDevice", "Current", "IsCapturing", "PeekAt", "Occupancy",
                                       "CallConfiguration", "Attribute", "CaptureMode"});
  if (name.empty() || (is_quick && !has_any(name, {"GetDeviceProperties", "MemGetInfo", "IpcGetMem"}))) {
    return std::nullopt;
  }
  return ApiFunction{std::string(name), kind_of(name), role_of(name)};
}

}  // namespace warpglass::recorder
