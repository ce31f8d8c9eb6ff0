#include "compute/lab/cases/mandelbrot.hpp"

#include <numeric>

#include "compute/core/device/buffer.hpp"
#include "compute/fractal/direct/kernels.hpp"
#include "compute/lab/apis/opencl_kernel.hpp"
#include "compute/lab/measure/pictures.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab::mandelbrot {
namespace {

using CountRow = void (*)(const View&, int row, std::int32_t* counts);

template <class T>
void count_row_in_scalars(const View& view, int row, std::int32_t* counts) {
  for (int column = 0; column < view.width; ++column) {
    counts[column] = count_with_branch(view.re<T>(column), view.im<T>(row));
  }
}

void count_on_one_thread(const View& view, CountRow count_row, std::int32_t* counts) {
  for (std::int64_t row = 0; row < view.height; ++row) {
    count_row(view, static_cast<int>(row), counts + row * view.width);
  }
}

void count_on_all_threads(const View& view, CountRow count_row, std::int32_t* counts) {
  parallel_for(view.height, 1, [&](std::int64_t row, std::int64_t /*end*/) {
    count_row(view, static_cast<int>(row), counts + row * view.width);
  });
}

void read_back(Queue& queue, const Buffer<std::int32_t>& counts, std::vector<std::int32_t>& on_host) {
  queue.copy("read back", on_host.data(), counts.data(), sizeof(std::int32_t) * counts.size());
}

enum class Counts : bool { stay, read_back };

/// A variant that fills a buffer on its back end.
class Counting : public Trial {
 public:
  using Count = std::function<void(Queue&, std::int32_t*)>;

  Counting(Queue& queue, const View& view, Counts fate, Count count)
      : Trial(queue),
        count_(std::move(count)),
        counts_(queue, view.pixels()),
        on_host_(fate == Counts::read_back ? view.pixels() : 0) {}

  void frame() override {
    count_(queue(), counts_.data());
    if (!on_host_.empty()) {
      read_back(queue(), counts_, on_host_);
    }
  }

  std::vector<float> result() override {
    const std::vector<std::int32_t> counts = on_host_.empty() ? counts_.download() : on_host_;
    return {counts.begin(), counts.end()};
  }

 protected:
  std::int32_t* counts() const { return counts_.data(); }

 private:
  Count count_;
  Buffer<std::int32_t> counts_;
  std::vector<std::int32_t> on_host_;
};

class Warpglass final : public Counting {
 public:
  Warpglass(Queue& queue, const View& view, Counts fate)
      : Counting(queue, view, fate,
                 [this](Queue& on, std::int32_t* into) {
                   fractal::iterate_region(on, plane_, whole(), {into, offsets_.data()});
                 }),
        plane_{.width = view.width,
               .height = view.height,
               .center = {-0.5, 0},
               .spacing = 3.0 / view.height,
               .max_iterations = limit,
               .needs_double = view.in_double},
        offsets_(queue, view.pixels()) {}

  void annotate(FrameTiming& frame) override {
    frame.stages.front().flops =
        fractal::flops_per_iteration *
        fractal::count_iterations(queue(), plane_, whole(), {counts(), offsets_.data()});
  }

 private:
  Region whole() const { return {0, 0, plane_.width, plane_.height}; }

  fractal::Plane plane_;
  Buffer<float> offsets_;
};

class OpenCl final : public Trial {
 public:
  OpenCl(Queue& queue, const View& view, Counts fate)
      : Trial(queue),
        view_(view),
        fate_(fate),
        on_host_(view.pixels()),
        kernel_(excerpt("mandelbrot.cl"),
                std::string(view.in_double ? "-D REAL=double" : "-D REAL=float") +
                    " -D LIMIT=" + std::to_string(limit),
                view.in_double, sizeof(std::int32_t) * view.pixels()) {}

  ExecutionSite site() const override { return kernel_.site(); }

  void frame() override {
    kernel_.launch(queue(), view_.stage(view_.iterations), view_.width, view_.height);
    if (fate_ == Counts::read_back) {
      kernel_.read_back(queue(), on_host_.data());
    }
  }

  std::vector<float> result() override {
    kernel_.read_back(queue(), on_host_.data());
    return {on_host_.begin(), on_host_.end()};
  }

 private:
  View view_;
  Counts fate_;
  std::vector<std::int32_t> on_host_;
  OpenClKernel kernel_;
};

double total_iterations(Workbench& bench, const View& view) {
  Warpglass quickest(bench.queue(Backend::cpu), view, Counts::stay);
  quickest.frame();
  const std::vector<float> counts = quickest.result();
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

std::vector<Variant> cpu_variants(Workbench& bench, const View& view) {
  const auto plain = [&bench, view](decltype(&count_on_one_thread) spread, CountRow count_row) -> TrialMaker {
    return [=, &bench] {
      return std::make_unique<Counting>(bench.queue(Backend::cpu), view, Counts::stay,
                                        [=](Queue& queue, std::int32_t* counts) {
                                          const auto scope = queue.measure(view.stage(view.iterations));
                                          spread(view, count_row, counts);
                                        });
    };
  };
  return {
      {.name = "scalar",
       .backend = "cpu",
       .change = "One pixel at a time, on one thread.",
       .sources = {"mandelbrot.hpp:count_with_branch", "mandelbrot.cpp:count_on_one_thread"},
       .make = plain(count_on_one_thread,
                     view.in_double ? count_row_in_scalars<double> : count_row_in_scalars<float>)},
      {.name = "vector",
       .backend = "cpu",
       .change = "A vector of pixels runs until its last lane escapes.",
       .sources = {"mandelbrot_vectors.cpp:count_lanes", "mandelbrot.cpp:count_on_one_thread"},
       .make = plain(count_on_one_thread, count_row_in_vectors)},
      {.name = "vector, threads",
       .backend = "cpu",
       .change = "The rows are shared among all threads.",
       .sources = {"mandelbrot_vectors.cpp:count_lanes", "mandelbrot.cpp:count_on_all_threads"},
       .make = plain(count_on_all_threads, count_row_in_vectors)},
      {.name = "Warpglass, CPU",
       .backend = "cpu",
       .change = "Four vectors at a time, a test only every eight iterations, and no work for the main bulbs "
                 "or for cycles.",
       .sources = {"fractal/direct/solver_cpu.cpp:Orbits", "fractal/direct/solver_cpu.cpp:iterate_span"},
       .make = [&bench,
                view] { return std::make_unique<Warpglass>(bench.queue(Backend::cpu), view, Counts::stay); }},
  };
}

std::vector<Variant> gpu_variants(Workbench& bench, const View& view) {
  const auto opencl = [&bench, view](Counts fate) -> TrialMaker {
    return [=, &bench] { return std::make_unique<OpenCl>(bench.queue(Backend::cpu), view, fate); };
  };
  const auto cuda = [&bench, view](Loop loop, Counts fate) -> TrialMaker {
    return [=, &bench] {
      return std::make_unique<Counting>(
          bench.queue(Backend::cuda), view, fate,
          [=](Queue& queue, std::int32_t* counts) { count_on_gpu(queue, view, loop, counts); });
    };
  };
  const auto product = [&bench, view](Counts fate) -> TrialMaker {
    return [=, &bench] { return std::make_unique<Warpglass>(bench.queue(Backend::cuda), view, fate); };
  };
  const std::string branch = "mandelbrot.hpp:count_with_branch";
  const std::string kernel = "mandelbrot_kernels.cu:count_pixels";
  const std::string copy = "mandelbrot.cpp:read_back";
  const std::string stays = "The counts stay on the device.";
  const std::string shortcuts =
      "A test only every 16 iterations, and no work for the main bulbs or for cycles.";
  return {
      {.name = "OpenCL, read back",
       .backend = "opencl",
       .follows = "scalar",
       .change = "As asked: a work item for each pixel, and the counts read back.",
       .sources = {"mandelbrot.cl", "opencl_kernel.cpp:read_back"},
       .make = opencl(Counts::read_back)},
      {.name = "OpenCL",
       .backend = "opencl",
       .change = stays,
       .sources = {"mandelbrot.cl"},
       .make = opencl(Counts::stay)},
      {.name = "branches, read back",
       .backend = "cuda",
       .follows = "OpenCL, read back",
       .change = "The same kernel in CUDA.",
       .sources = {branch, kernel, copy},
       .make = cuda(Loop::with_branch, Counts::read_back)},
      {.name = "branches",
       .backend = "cuda",
       .change = stays,
       .sources = {branch, kernel},
       .make = cuda(Loop::with_branch, Counts::stay)},
      {.name = "branchless",
       .backend = "cuda",
       .change = "Every pixel runs to the limit, and adds up its tests.",
       .belief = "Branchless code is faster on a GPU",
       .sources = {"mandelbrot.hpp:count_branchless", kernel},
       .make = cuda(Loop::branchless, Counts::stay)},
      {.name = "Warpglass, read back",
       .backend = "cuda",
       .follows = "branches, read back",
       .change = shortcuts,
       .sources = {"escape.hpp:Orbit", "escape.hpp:escape_time",
                   "fractal/direct/solver_cuda.cu:iterate_pixels", copy},
       .make = product(Counts::read_back)},
      {.name = "Warpglass",
       .backend = "cuda",
       .change = stays,
       .sources = {"escape.hpp:Orbit", "escape.hpp:escape_time",
                   "fractal/direct/solver_cuda.cu:iterate_pixels"},
       .make = product(Counts::stay)},
  };
}

Comparison comparison_for(Workbench& bench, View view) {
  view.iterations = total_iterations(bench, view);
  Comparison comparison{
      .name = std::to_string(view.width) + "×" + std::to_string(view.height) +
              (view.in_double ? ", double" : ", float"),
      // Next to the set an orbit is chaotic, so a fused multiply-add or a last bit of c changes its count.
      .agreement = {.tolerance = 0, .share_exempt = 0.005},
      .expected =
          [view](std::size_t pixel) {
            return count_with_branch(view.re<long double>(static_cast<int>(pixel % view.width)),
                                     view.im<long double>(static_cast<int>(pixel / view.width)));
          },
      .variants = cpu_variants(bench, view)};
  for (Variant& variant : gpu_variants(bench, view)) {
    comparison.variants.push_back(std::move(variant));
  }
  return comparison;
}

}  // namespace

void measure(Workbench& bench, Case& into) {
  const View small{256, 256};
  for (View view : {small, bench.options().quick ? View{320, 184} : View{3840, 2160}}) {
    for (const bool in_double : {false, true}) {
      view.in_double = in_double;
      const std::vector<float> counts = run_comparison(comparison_for(bench, view), bench, into);
      if (into.pictures.empty()) {
        into.pictures.push_back(make_picture("The counts", view.width, view.height, [&](std::size_t pixel) {
          return heat_color(std::log(counts.at(pixel)) / std::log(limit));
        }));
      }
    }
  }
}

}  // namespace warpglass::lab::mandelbrot
