#include "app/export/figure_subject.hpp"

namespace warpglass {

std::vector<FigureSubject> subjectsOf(const std::shared_ptr<const StoredRun>& run,
                                      const std::vector<CurveSource>& sources) {
  std::vector<FigureSubject> subjects;
  for (const std::string& title : run->plot_titles()) {
    subjects.push_back(
        {title, [=](const Scene& /*style*/) { return compared(*run->plot(title), title, sources); }});
  }
  for (std::size_t index = 0; index < run->fields().size(); ++index) {
    subjects.push_back({run->fields()[index].title, [=](const Scene& style) {
                          return run->field(index, style.entry("field").choice<int>("axis"),
                                            style.entry("field").number("position"));
                        }});
  }
  return subjects;
}

void matchCurves(Scene& style, const Figure::Content& content) {
  const auto* plot = std::get_if<Plot>(&content);
  const std::size_t count =
      std::min<std::size_t>(plot != nullptr ? plot->series.size() : 0, style.section("curve").max_items);
  while (style.count("curve") != count) {
    style.count("curve") < count ? void(style.append("curve")) : style.remove("curve", count);
  }
}

}  // namespace warpglass
