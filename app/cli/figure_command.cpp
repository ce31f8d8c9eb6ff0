#include <fmt/format.h>

#include <QApplication>
#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/export/export_jobs.hpp"
#include "app/export/figure_subject.hpp"
#include "app/sweep/sweep_curves.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/io.hpp"
#include "compute/sweep/files.hpp"
#include "widgets/figures/figure_style.hpp"

namespace warpglass {
namespace {

std::vector<CurveSource> readSources(const std::vector<std::string>& paths) {
  std::vector<CurveSource> sources;
  for (const std::string& path : paths) {
    if (sweep::is_stored_sweep(path)) {
      const std::filesystem::path folder = sweep::folder_of_sweep(path);
      std::ranges::move(SweepCurves().sources(sweep::read_outcome(folder), folder),
                        std::back_inserter(sources));
    } else if (is_measurement_file(path)) {
      sources.push_back(
          {std::filesystem::path(path).stem(), nullptr, std::make_shared<const Measurement>(path)});
    } else {
      const auto run = std::make_shared<const StoredRun>(path);
      sources.push_back({run->name(), run});
    }
  }
  return sources;
}

/// The subject with a title, or else the only one whose title holds that text, in any letter case.
const FigureSubject& subjectCalled(const std::vector<FigureSubject>& subjects, const std::string& wanted) {
  std::vector<std::string> titles;
  std::vector<const FigureSubject*> matches;
  for (const FigureSubject& subject : subjects) {
    if (wanted.empty() || subject.title == wanted) {
      return subject;
    }
    titles.push_back(in_quotes(subject.title));
    if (lower_case(subject.title).find(lower_case(wanted)) != std::string::npos) {
      matches.push_back(&subject);
    }
  }
  if (matches.size() != 1) {
    throw InputError({}, "--plot",
                     fmt::format("{} {} of the titles, which are: {}", in_quotes(wanted),
                                 matches.empty() ? "is in none" : "is in several", listed(titles)));
  }
  return *matches.front();
}

void printContents(const std::vector<FigureSubject>& subjects, const std::vector<CurveSource>& sources) {
  fmt::print("Plots and fields:\n");
  for (const FigureSubject& subject : subjects) {
    fmt::print("  {}\n", printable(subject.title));
  }
  for (const CurveSource& source : sources) {
    const std::vector<KeyFigure> figures = source.run ? source.run->key_figures() : std::vector<KeyFigure>();
    fmt::print("{}", figures.empty() ? "" : "\n" + printable(source.label) + "\n");
    for (const KeyFigure& figure : figures) {
      fmt::print("  {}: {}\n", printable(figure.name), figure.text);
    }
  }
}

Figure styledFigure(const FigureSubject& subject, const std::vector<std::string>& settings) {
  // The style says where to slice, and the plot then says how many curves there are to style.
  Scene style(figureType());
  style.source = "the figure";
  for (const std::string& setting : settings) {
    if (!setting.starts_with("curve")) {
      apply_override(style, setting);
    }
  }
  validate(style);
  const Figure::Content content = subject.read(style);
  matchCurves(style, content);
  for (const std::string& setting : settings) {
    apply_override(style, setting);
  }
  validate(style);
  return {content, style};
}

}  // namespace

void figureCommand(const FigureOptions& options, char* programName) {
  exitOnInterrupt();
  const std::string format = formatOf(options.file);
  if (!options.file.empty() && format != "pdf" && format != "svg" && format != "png") {
    throw InputError({options.file}, "--out", "a figure's name ends in .pdf, .svg or .png");
  }
  const std::vector<CurveSource> sources = readSources(options.results);
  const auto first =
      std::ranges::find_if(sources, [](const CurveSource& source) { return source.run != nullptr; });
  if (first == sources.end()) {
    throw InputError({}, "RESULTS",
                     "name a run's or a sweep's results, for the measurements to be laid over");
  }
  const std::vector<FigureSubject> subjects = subjectsOf(first->run, sources);
  if (options.file.empty()) {
    printContents(subjects, sources);
    return;
  }

  const FigureSubject& subject = subjectCalled(subjects, options.plot);
  const Plot* plot = first->run->plot(subject.title);
  for (const CurveSource& source : sources) {
    if (source.measurement && (plot == nullptr || source.measurement->curves_for(*plot).empty())) {
      throw InputError({source.measurement->path()}, "",
                       "this has nothing in the units of " + in_quotes(subject.title));
    }
  }
  const Figure figure = styledFigure(subject, options.settings);

  // Fonts and plots need an application, which need not have a display.
  qputenv("QT_QPA_PLATFORM", "offscreen");
  int count = 1;
  const QApplication application(count, &programName);
  useDecimalPoint();
  OutputSet(plan_for_file(options.file)).write(figure.file(format).toStdString(), OutputSet::Rescue::none);
  fmt::print("Wrote {}\n", options.file);
}

}  // namespace warpglass
