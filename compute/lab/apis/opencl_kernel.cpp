#include "compute/lab/apis/opencl_kernel.hpp"

#include <array>

#include "compute/core/errors.hpp"

namespace warpglass::lab {
namespace {

void check_cl(cl_int status, const char* doing) {
  if (status != CL_SUCCESS) {
    throw RunError(std::string("OpenCL failed while ") + doing + ", with error " + std::to_string(status));
  }
}

cl_device_id best_device() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  if (clGetPlatformIDs(platforms.size(), platforms.data(), &count) == CL_SUCCESS) {
    for (const cl_device_type type :
         {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
      for (cl_uint i = 0; i < std::min<cl_uint>(count, platforms.size()); ++i) {
        if (cl_device_id device = nullptr;
            clGetDeviceIDs(platforms.at(i), type, 1, &device, nullptr) == CL_SUCCESS) {
          return device;
        }
      }
    }
  }
  throw Unavailable("no OpenCL driver is installed");
}

template <class T>
T ask(cl_device_id device, cl_device_info question) {
  T answer{};
  clGetDeviceInfo(device, question, sizeof(answer), &answer, nullptr);
  return answer;
}

ExecutionSite site_of(cl_device_id device) {
  ExecutionSite site{ask<std::array<char, 256>>(device, CL_DEVICE_NAME).data()};
  if ((ask<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0) {
    site.hardware = Backend::cpu;
  } else if (site.device == gpu_info().name) {
    site.hardware = Backend::cuda;
  }
  return site;
}

}  // namespace

OpenClKernel::OpenClKernel(const std::string& source, const std::string& options, bool in_double,
                           std::size_t output_bytes)
    : output_bytes_(output_bytes) {
  cl_device_id device = best_device();
  site_ = site_of(device);
  if (in_double && ask<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
    throw Unavailable(site_.device + " has no double precision in OpenCL");
  }

  cl_int status = CL_SUCCESS;
  context_.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
  check_cl(status, "making a context");
  commands_.reset(clCreateCommandQueue(context_.get(), device, CL_QUEUE_PROFILING_ENABLE, &status));
  check_cl(status, "making a queue");
  const char* text = source.c_str();
  program_.reset(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status));
  check_cl(clBuildProgram(program_.get(), 1, &device, options.c_str(), nullptr, nullptr), "compiling");
  kernel_.reset(clCreateKernel(program_.get(), "run", &status));
  check_cl(status, "finding the kernel");

  std::vector<char> zeros(output_bytes);
  output_.reset(clCreateBuffer(context_.get(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, output_bytes,
                               zeros.data(), &status));
  check_cl(status, "making a buffer");
  const std::array<cl_mem, 1> argument{output_.get()};
  check_cl(clSetKernelArg(kernel_.get(), 0, sizeof(argument), &argument), "setting an argument");
}

void OpenClKernel::launch(Queue& queue, const Stage& stage, std::size_t width, std::size_t height) const {
  const std::array size{width, height};
  constexpr std::array<std::size_t, 2> group{8, 8};
  auto scope = queue.measure_on_host(stage);
  cl_event done = nullptr;
  check_cl(clEnqueueNDRangeKernel(commands_.get(), kernel_.get(), 2, nullptr, size.data(), group.data(), 0,
                                  nullptr, &done),
           "launching");
  const Owner<_cl_event, clReleaseEvent> event(done);
  check_cl(clFinish(commands_.get()), "running a kernel");

  const auto nanoseconds = [&](cl_profiling_info moment) {
    cl_ulong time = 0;
    check_cl(clGetEventProfilingInfo(done, moment, sizeof(time), &time, nullptr), "reading a timer");
    return time;
  };
  scope.report(1e-6 * static_cast<double>(nanoseconds(CL_PROFILING_COMMAND_END) -
                                          nanoseconds(CL_PROFILING_COMMAND_START)));
}

void OpenClKernel::read_back(Queue& queue, void* to) const {
  const auto scope = queue.measure_on_host({.name = "read back",
                                            .bytes = static_cast<double>(output_bytes_),
                                            .crosses_bus = site_.hardware != Backend::cpu});
  check_cl(
      clEnqueueReadBuffer(commands_.get(), output_.get(), CL_TRUE, 0, output_bytes_, to, 0, nullptr, nullptr),
      "reading back");
}

}  // namespace warpglass::lab
