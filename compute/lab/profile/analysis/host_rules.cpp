#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compute/core/text.hpp"
#include "compute/lab/profile/analysis/rules.hpp"
#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {
namespace {

/// A call's gap is the host's own work if its site's gaps average more seconds than these. Shorter ones are
/// the price of making the call, which through a Python framework is high.
constexpr double longest_native_call = 40e-6;
constexpr double longest_python_call = 500e-6;

/// The samples that fell in one function.
struct SampledFunction {
  std::string name;
  bool is_blocked = false;
  int samples = 0;
  std::map<int, int> by_site;
};

/// The recorded interval before a call.
std::pair<double, double> gap_before(const SteadyPart& steady, int call) {
  const int anchor = steady.graph.calls[call].anchor;
  return {anchor == none ? 0 : steady.recording.calls[anchor].end, steady.recording.calls[call].start};
}

/// The functions that were sampled before some calls, commonest first.
std::vector<SampledFunction> sample_gaps(const SteadyPart& steady, const std::vector<int>& calls) {
  const Recording& recording = steady.recording;
  std::map<std::string, SampledFunction> functions;
  for (const int call : calls) {
    const auto [from, to] = gap_before(steady, call);
    auto sample = std::partition_point(recording.samples.begin(), recording.samples.end(),
                                       [&, from = from](const HostSample& each) { return each.time < from; });
    for (; sample != recording.samples.end() && sample->time < to; ++sample) {
      if (sample->is_blocked && sample->thread != recording.calls[call].thread) {
        continue;  // it has handed over to the thread that makes the call
      }
      const CallSite& site = recording.sites[sample->site];
      const std::string name =
          site.callee.empty() ? (site.caller == "operator()" ? "a lambda" : site.caller) : site.callee;
      SampledFunction& function = functions[name];
      function.name = name;
      function.is_blocked = sample->is_blocked;
      ++function.samples;
      ++function.by_site[sample->site];
    }
  }
  std::vector<SampledFunction> ranked;
  ranked.reserve(functions.size());
  for (auto& [name, function] : functions) {
    ranked.push_back(std::move(function));
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const SampledFunction& a, const SampledFunction& b) { return a.samples > b.samples; });
  return ranked;
}

/// Adds the lines that hold most of a function's samples.
void add_hot_lines(const Recording& recording, const SampledFunction& function, Finding& finding) {
  std::map<std::string, std::pair<int, int>> by_line;  // the samples, and one of their sites
  for (const auto& [site, samples] : function.by_site) {
    const CallSite& place = recording.sites[site];
    auto& line = by_line[place.lines.empty() ? place.caller : place_text(place.lines.front())];
    line = {line.first + samples, site};
  }
  std::multimap<int, int, std::greater<>> ranked;
  for (const auto& [text, line] : by_line) {
    ranked.insert(line);
  }
  for (const auto& [samples, site] : ranked) {
    if (3 * samples >= ranked.begin()->first) {
      add_place(recording.sites[site], finding);
    }
  }
}

std::string cure_for(const SampledFunction& function) {
  const std::string& name = function.name;
  if (name.size() > 2 && name.starts_with("gl") && std::isupper(name[2]) != 0 && name[2] != 'X') {
    return "Let kernels write into OpenGL's own texture or buffer, through cudaGraphicsGLRegisterImage";
  }
  return function.is_blocked
             ? "Queue the GPU's next work before the thread blocks, or let another thread wait"
             : "Move that work into a kernel, or do it while the GPU works on the next frame";
}

/// Lists the commonest functions in words, and gives a finding their lines and their cure. Lines of Python,
/// which are the samples without a function, take the place of all others.
std::string name_functions(const Recording& recording, const std::vector<SampledFunction>& functions,
                           Finding& finding) {
  double samples = 0;
  for (const SampledFunction& function : functions) {
    if (function.name.empty()) {
      add_hot_lines(recording, function, finding);
    } else {
      samples += function.samples;
    }
  }
  const bool has_script_lines = !finding.lines.empty();
  std::vector<std::string> parts;
  for (const SampledFunction& function : functions) {
    if (function.name.empty() || function.samples < 0.15 * samples) {
      continue;
    }
    finding.cure = parts.empty() ? cure_for(function) : finding.cure;
    parts.push_back(fmt::format("{} {}in {}", percent_text(function.samples / samples),
                                function.is_blocked ? "blocked " : "", function.name));
    if (!has_script_lines) {
      add_hot_lines(recording, function, finding);
    }
  }
  return listed(parts);
}

}  // namespace

std::vector<bool> follows_host_work(const SteadyPart& steady) {
  const std::vector<CallSite>& sites = steady.recording.sites;
  const bool is_script = std::any_of(sites.begin(), sites.end(), [](const CallSite& site) {
    return !site.lines.empty() && site.lines.front().source.ends_with(".py");
  });
  const double long_gap = is_script ? longest_python_call : longest_native_call;
  std::map<int, std::pair<double, double>> gaps;  // their sum and their number, by site
  const auto own_gap = [&](int call) {
    return steady.graph.calls[call].gap - steady.graph.calls[call].fault_seconds;
  };
  for (int i = steady.first(); i < steady.end(); ++i) {
    auto& [sum, count] = gaps[steady.site_of(i).group];
    sum += own_gap(i);
    count += 1;
  }
  std::vector<bool> marks(steady.graph.calls.size());
  for (int i = steady.first(); i < steady.end(); ++i) {
    const auto [sum, count] = gaps[steady.site_of(i).group];
    // A long gap now and then is the host's work too.
    marks[i] = own_gap(i) >= (sum >= long_gap * count ? long_gap / 2 : 10 * long_gap);
  }
  return marks;
}

void find_host_causes(const SteadyPart& steady, std::vector<Finding>& findings) {
  const std::vector<bool> is_host_work = follows_host_work(steady);
  std::vector<int> critical;
  double on_path = 0;
  const double saved = steady.saving([&](DependencyGraph& graph) {
    for (int i = steady.first(); i < steady.end(); ++i) {
      if (is_host_work[i]) {
        graph.calls[i].gap = graph.calls[i].fault_seconds;
        on_path += std::max(0.0, steady.path.gaps[i] - graph.calls[i].fault_seconds);
        if (steady.path.gaps[i] > 0) {
          critical.push_back(i);
        }
      }
    }
  });
  if (critical.empty()) {
    return;
  }

  // The first frame's gap was replaced, so its samples are start-up's.
  const std::vector<SampledFunction> functions =
      sample_gaps(steady, {critical.begin() + (critical.front() == steady.first() ? 1 : 0), critical.end()});
  Finding finding = steady.finding("host", "", cure_for({}), saved, {});
  const std::string sampled = name_functions(steady.recording, functions, finding);
  finding.text = fmt::format(
      "The GPU idles for {} while the host works, {} {}{}", percent_text(on_path / steady.seconds()),
      with_prefix(on_path / steady.frames(), "s"), steady.per_frame(), sampled.empty() ? "" : ": " + sampled);
  if (finding.lines.empty()) {
    const int longest = *std::max_element(critical.begin(), critical.end(), [&](int a, int b) {
      return steady.path.gaps[a] < steady.path.gaps[b];
    });
    finding.text += ", before " + steady.site_of(longest).callee;
    add_place(steady.site_of(longest), finding);
  }
  finding.text += ".";
  findings.push_back(std::move(finding));
}

}  // namespace warpglass::lab::profiler
