#include "compute/lab/apis/gl_context.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>

#include "compute/core/graphics/gl_interop.hpp"
#include "compute/lab/apis/gl_objects.hpp"

namespace warpglass::lab {
namespace {

/// The EGL devices, in order of preference.
std::vector<EGLDeviceEXT> list_devices() {
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto describe =
      reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
  std::vector<EGLDeviceEXT> devices(32);
  EGLint count = 0;
  if (query == nullptr || describe == nullptr ||
      query(static_cast<EGLint>(devices.size()), devices.data(), &count) == EGL_FALSE) {
    return {};
  }
  devices.resize(count);
  const auto rank = [&](EGLDeviceEXT device) {
    const char* listed = describe(device, EGL_EXTENSIONS);
    const std::string_view extensions = listed != nullptr ? listed : "";
    return std::pair(extensions.find("EGL_NV_device_cuda") == std::string_view::npos,
                     extensions.find("EGL_MESA_device_software") != std::string_view::npos);
  };
  std::stable_sort(devices.begin(), devices.end(),
                   [&](EGLDeviceEXT a, EGLDeviceEXT b) { return rank(a) < rank(b); });
  return devices;
}

ExecutionSite current_site() {
  ExecutionSite site{reinterpret_cast<const char*>(glGetString(GL_RENDERER))};
  if (!why_no_interop()) {
    site.hardware = Backend::cuda;
  } else if (site.device.starts_with("llvmpipe") || site.device.starts_with("softpipe")) {
    site.hardware = Backend::cpu;
  }
  return site;
}

}  // namespace

bool GlContext::open(void* device) {
  constexpr std::array<EGLint, 7> wanted{EGL_CONTEXT_MAJOR_VERSION,
                                         4,
                                         EGL_CONTEXT_MINOR_VERSION,
                                         3,
                                         EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                         EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                         EGL_NONE};
  display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE || eglBindAPI(EGL_OPENGL_API) == EGL_FALSE) {
    return false;
  }
  context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted.data());
  return context_ != EGL_NO_CONTEXT &&
         eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE;
}

GlContext::GlContext() {
  for (EGLDeviceEXT device : list_devices()) {
    if (open(device)) {
      site_ = current_site();
      if (site_.hardware == Backend::cuda) {
        break;
      }
      // With several NVIDIA GPUs, a later one may be CUDA's.
      if (!gpu_info().usable || site_.device.find("NVIDIA") == std::string::npos) {
        break;
      }
    }
  }
  if (site_.device.empty() || eglGetCurrentContext() != context_) {
    throw Unavailable("EGL offers no device with OpenGL 4.3");
  }
  glGenQueries(1, &timer_);

  // A core context draws nothing without a vertex array. It is deleted with the context.
  GLuint vertex_array = 0;
  glGenVertexArrays(1, &vertex_array);
  glBindVertexArray(vertex_array);
}

GlContext::~GlContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

void GlContext::run(Queue& queue, const Stage& stage, const std::function<void()>& commands) const {
  auto scope = queue.measure_on_host(stage);
  if (is_software()) {
    commands();
    glFinish();
  } else {
    glBeginQuery(GL_TIME_ELAPSED, timer_);
    commands();
    glEndQuery(GL_TIME_ELAPSED);
    glFinish();
    GLuint64 nanoseconds = 0;
    glGetQueryObjectui64v(timer_, GL_QUERY_RESULT, &nanoseconds);
    scope.report(1e-6 * static_cast<double>(nanoseconds));
  }
  check_gl("running a shader");
}

}  // namespace warpglass::lab
