#include "compute/lab/profile/report/profile_json.hpp"

#include "compute/lab/profile/report/profile_text.hpp"
#include "compute/lab/report/json_fields.hpp"

namespace warpglass::lab::profiler {

/// A program's finding has more keys than a frame's.
struct ProgramFinding : Finding {};

void fields(auto& io, ProgramFinding& finding) {
  fields(io, static_cast<Finding&>(finding));
  io("cure", finding.cure);
  io("where", finding.where);
  io("lines", finding.lines);
}

void fields(auto& io, PathShare& part) {
  io("name", part.name);
  io("seconds", part.seconds);
}

void fields(auto& io, HotLine& line) {
  io("kernel", line.kernel);
  fields(io, line.place);
  io("share", line.share);
}

void fields(auto& io, SourceExcerpt& excerpt) {
  io("file", excerpt.file);
  io("first_line", excerpt.first_line);
  io("text", excerpt.text);
}

void fields(auto& io, Profile& profile, std::vector<ProgramFinding>& findings) {
  io("command", profile.command);
  io("exit_status", profile.exit_status);
  io("seconds", profile.seconds);
  io("frames", profile.frames);
  io("start_up_seconds", profile.start_up_seconds);
  io("findings", findings);
  io("verdict", profile.verdict);
  io("critical_path", profile.critical_path);
  io("overhead", profile.overhead);
  io("counter_seconds", profile.counter_seconds);
  io("notes", profile.notes);
  io("limits", profile.limits);
  io("stages", profile.frame.stages);
  io("hot_lines", profile.hot_lines);
  io("frame_ms", profile.frame_milliseconds);
  io("sources", profile.sources);
}

std::string profile_to_json(const Profile& profile) {
  std::vector<ProgramFinding> findings(profile.findings.size());
  std::transform(profile.findings.begin(), profile.findings.end(), findings.begin(),
                 [](const Finding& finding) { return ProgramFinding{finding}; });
  JsonWriter writer{.object = {{"format", profile_format}, {"summary", headline(profile)}}};
  fields(writer, const_cast<Profile&>(profile), findings);  // a writer changes nothing
  for (std::size_t i = 0; i < findings.size(); ++i) {
    // For a script, the text is the whole finding, and `where` is never null.
    writer.object["findings"][i].update({{"text", findings[i].text + " " + cure_text(findings[i])},
                                         {"cause", findings[i].text},
                                         {"where", findings[i].where}});
  }
  return writer.object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Profile profile_from_json(std::string_view text, const std::string& source) {
  return read_json(text, source, [](const ReadJson& document) {
    if (!document.is_object() || document.value("seconds", ReadJson()).is_null() ||
        !document.contains("findings")) {
      throw InputError({}, "", "this is not a profile: it needs \"seconds\" and \"findings\"");
    }
    const JsonReader reader{document, ""};
    int format = profile_format;
    reader("format", format);
    if (format > profile_format) {
      throw InputError({}, "format", "this profile needs a newer Warpglass");
    }
    Profile profile;
    std::vector<ProgramFinding> findings;
    fields(reader, profile, findings);
    for (std::size_t i = 0; i < findings.size(); ++i) {
      JsonReader{document["findings"][i], "findings"}("cause", findings[i].text);
      profile.findings.push_back(findings[i]);
    }
    profile.frames = profile.seconds > 0 ? std::max(1.0, profile.frames) : 0;
    profile.frame.wall_milliseconds = 1e3 * profile.seconds / std::max(1.0, profile.frames);
    const Limits& limits = profile.limits;
    reader.require(profile.frame.stages.empty() || std::min({limits.memory_bandwidth, limits.cache_bandwidth,
                                                             limits.float_rate, limits.double_rate}) >= 1,
                   "the GPU's \"limits\" beside its \"stages\"");
    return profile;
  });
}

std::string frame_to_json(const FrameTiming& frame) {
  return JsonWriter{}.of(frame).dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

FrameTiming frame_from_json(std::string_view line) {
  return read_json(line, "the live timings", [](const ReadJson& document) {
    FrameTiming frame;
    JsonReader{document, ""}.into(frame);
    return frame;
  });
}

}  // namespace warpglass::lab::profiler
