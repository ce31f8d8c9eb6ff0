#include "warpglass/program.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/mpi_ranks.hpp"
#include "app/cli/terminal.hpp"
#include "compute/core/graphics/frame.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/lab/cases.hpp"
#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass {
namespace {

enum ExitStatus : std::uint8_t { done = 0, failed = 1, badInput = 2, interrupted = 130 };

constexpr int maxThreads = 4096;

void addThreadsOption(CLI::App& command) {
  command.add_option_function<int>("--threads", limit_cpu_threads, "The most CPU threads to use")
      ->check(CLI::Range(1, maxThreads));
}

void addSettings(CLI::App& command, SceneOptions& options) {
  command.add_option("--set", options.overrides, "Change a parameter, as in image.width=3840")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  const auto choose = [&options](const std::string& name) {
    options.backend =
        name == "auto" ? std::nullopt : std::optional(name == "cuda" ? Backend::cuda : Backend::cpu);
  };
  command.add_option_function<std::string>("--backend", choose, "Where to compute; auto takes the faster")
      ->transform(CLI::IsMember({"auto", "cpu", "cuda"}, CLI::ignore_case));
  addThreadsOption(command);
}

void addSceneOptions(CLI::App& command, SceneOptions& options) {
  command.add_option("SCENE", options.scene,
                     "A scene's file, a frame's PNG, another program's model, or the name of an example");
  addSettings(command, options);
}

CLI::App* addSceneCommand(CLI::App& app, const char* name, const char* help, SceneOptions& options) {
  CLI::App* command = app.add_subcommand(name, help);
  addSceneOptions(*command, options);
  command->get_option("SCENE")->required();
  return command;
}

CLI::Option* addFrameSize(CLI::App& command, std::vector<int>& size, const char* help) {
  return command.add_option("--frame-size", size, help)
      ->delimiter('x')
      ->expected(2)
      ->allow_extra_args(false)
      ->check(CLI::Range(1, largest_picture_side));
}

CLI::App* addExport(CLI::App& app, ExportCommandOptions& options) {
  CLI::App* command =
      addSceneCommand(app, "export", "Write one file from a scene: a poster, a video or a location", options);
  command
      ->add_option("--out", options.file,
                   "Its name ends in .png, .exr, .h5, .mp4, .mkv, .webm, .toml, .kfr or .f3.toml")
      ->type_name("FILE")
      ->required();
  addFrameSize(*command, options.frameSize,
               "The picture's size, as in 30000x30000. A width alone keeps the aspect ratio")
      ->expected(1, 2);
  command->add_option("--frames", options.frames, "In a video; 120 if left out")
      ->check(CLI::Range(1, maxFilmFrames));
  command->add_option("--frame-rate", options.framesPerSecond, "Of a video; 30 if left out")
      ->check(CLI::Range(1, highestFrameRate));
  command
      ->add_option("--go", options.commands,
                   "First do this, about the picture's centre. A fractal has minibrot and julia")
      ->type_name("COMMAND")
      ->allow_extra_args(false);
  return command;
}

CLI::App* addSweep(CLI::App& app, SweepOptions& options) {
  CLI::App* command = addSceneCommand(
      app, "sweep", "Run a scene for each value of some parameters, and compare the results", options);
  command
      ->add_option("--vary", options.axes,
                   "A list, or a range as FROM:TO:COUNT or FROM:TO:COUNT:log. Several give every combination")
      ->type_name("KEY=A,B,C")
      ->allow_extra_args(false)
      ->required();
  command->add_option("--show", options.shown, "A column of sweep.csv to print. The first is plotted")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command->add_option("--out", options.folder, "The folder for the results; NAME-sweep if left out")
      ->type_name("DIR");
  command->add_flag("--fresh,!--resume", options.fresh,
                    "Repeat the runs that the folder has, or go on from them as usual");
  command
      ->add_option("--jobs", options.jobs, "How many runs go at once; enough to keep a GPU busy if left out")
      ->type_name("N")
      ->check(CLI::Range(1, 64));
  return command;
}

CLI::App* addFigure(CLI::App& app, FigureOptions& options) {
  CLI::App* command =
      app.add_subcommand("figure", "Draw stored results for a paper, or list their plots and key figures");
  command
      ->add_option("RESULTS", options.results,
                   "Runs' or sweeps' folders, data.h5 files, and measured Touchstone or CSV files")
      ->required();
  command
      ->add_option("--plot", options.plot, "A part of the plot's or the field's title; the first if left out")
      ->type_name("TITLE");
  command
      ->add_option("--set", options.settings,
                   "Change a setting, as in figure.width=85mm; see describe figure")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command->add_option("--out", options.file, "Its name ends in .pdf, .svg or .png")->type_name("FILE");
  return command;
}

CLI::App* addBench(CLI::App& app, BenchCommandOptions& options) {
  CLI::App* bench = app.add_subcommand(
      "bench", "Measure the lab's cases, your own kernel or a scene, and name each one's bottleneck");
  bench->add_option("CASE", options.cases,
                    "A case, a .cu file, a kernel's file or example, or a scene; all the cases if left out");
  bench->add_flag("--json", options.json, "Print JSON");
  bench->add_option("--compare", options.baseline, "Show each time against an earlier --json")
      ->type_name("OLD.json");
  bench->add_option("--html", options.htmlFile, "Write a report that needs no other file")->type_name("FILE");
  bench->add_option("--trace", options.traceFile, "Write a Chrome trace, for Perfetto")->type_name("FILE");
  bench->add_flag("--cold", options.cold, "Empty the cache before each sample");
  bench->add_flag("--quick", options.quick, "Only check the results: small cases, and three samples");
  bench->add_flag("!--no-counters", options.counters, "Do not read the GPU's hardware counters");
  bench->add_flag("--for-window", options.forWindow)->group("");
  bench->add_option("--first-launch", options.firstLaunch)->group("");
  addSettings(*bench, options);

  bench->footer(fmt::format("Cases: {}\nKernel examples: {}", fmt::join(lab::case_names(), " "),
                            fmt::join(lab::kernel_examples(), " ")));
  return bench;
}

CLI::App* addProfile(CLI::App& app, ProfileOptions& options) {
  CLI::App* command = app.add_subcommand("profile", "Run your own GPU program, and say why it is slow");
  command->add_option(
      "PROGRAM", options.command,
      "After --, a program and its arguments; or a .cu file to build; or a saved profile to show");
  command->add_option("--out", options.folder, "A folder for profile.json, report.html and trace.json")
      ->type_name("DIR");
  command->add_option("--compare", options.baseline, "Show the times against an earlier --out")
      ->type_name("OLD");
  command->add_option("--seconds", options.seconds, "Stop the program after this time")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
  command->add_flag("!--no-counters", options.counters, "Do not pause the program to read hardware counters");
  command
      ->add_option("--nvcc", options.compilerOptions,
                   "An option for building a .cu file, as in --nvcc=-DN=64")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command->add_option("--live", options.liveFile)->group("");
  command->add_option("--recording", options.recordingFile)->group("");
  return command;
}

std::string exampleList() {
  std::string names;
  for (const Example& example : examples()) {
    names += " " + example.name;
  }
  return "Examples:" + names;
}

std::string simulationList() {
  std::string names;
  for (const SimulationType* type : simulation_types()) {
    names += " " + type->name;
  }
  return "Simulations:" + names + " kernel figure";
}

int dispatch(int argc, char** argv) {
  CLI::App app(
      "Warpglass: GPU simulations that you can check and time. With no subcommand, opens the window.",
      "warpglass");
  app.set_version_flag("--version", "warpglass " WARPGLASS_VERSION);
  app.footer(exampleList());
  app.require_subcommand(0, 1);
  WindowOptions window;
  addSceneOptions(app, window);
  app.get_option("SCENE")->description(
      "A scene's file, a frame's PNG, another program's model, an example's name, or stored results");
  app.add_flag("!--no-interop", window.interop, "Copy frames through main memory instead of drawing into GL");

  RunOptions run;
  CLI::App* runner =
      addSceneCommand(app, "run", "Run a scene to its end, with no display, and write its results", run);
  runner->add_option("--out", run.folder, "The folder for the results; NAME-results if left out")
      ->type_name("DIR");
  addFrameSize(*runner, run.frameSize, "The size of frame.png, as in 1920x1080");
  runner
      ->add_option("--checkpoint-every", run.checkpointSeconds,
                   "Time between checkpoints; 300 if left out, 0 for none")
      ->type_name("SECONDS")
      ->check(CLI::NonNegativeNumber);
  runner->add_flag("--resume", run.resume, "Go on from the checkpoint in the results' folder")
      ->excludes(runner->add_flag("--fresh", run.fresh, "Discard that checkpoint, and start again"));

  ExportCommandOptions exported;
  CLI::App* exporter = addExport(app, exported);

  SweepOptions sweep;
  CLI::App* sweeper = addSweep(app, sweep);

  FigureOptions figure;
  CLI::App* drawer = addFigure(app, figure);

  bool json = false;
  bool markdown = false;
  std::string simulation;
  CLI::App* describer = app.add_subcommand("describe", "List a simulation's parameters");
  describer
      ->add_option("SIMULATION", simulation,
                   "Its name, as in a scene; kernel, for a kernel's file; or figure")
      ->required();
  describer->footer(simulationList());
  describer->add_flag("--markdown", markdown, "Print the manual's tables")
      ->excludes(describer->add_flag("--json", json, "Print JSON"));

  CLI::App* informer = app.add_subcommand(
      "info", "Show the devices, their limits, and whether CUDA can draw into the display");
  informer->add_flag("--json", json, "Print JSON");
  bool measureAgain = false;
  informer->add_flag("--measure", measureAgain,
                     "Measure the limits again, instead of taking them from the cache");
  addThreadsOption(*informer);

  BenchCommandOptions bench;
  CLI::App* bencher = addBench(app, bench);

  ProfileOptions profile;
  CLI::App* profiler = addProfile(app, profile);
  std::string timesFile;
  CLI::App* callTimer = app.add_subcommand(timeCallsName)->group("");
  callTimer->add_option("FILE", timesFile)->required();

  TuneOptions tune;
  CLI::App* tuner =
      app.add_subcommand("tune", "Autotune the launch shapes of a scene's kernels, and remember the best");
  addSceneOptions(*tuner, tune);
  tuner->get_option("SCENE")->excludes(
      tuner->add_flag("--forget", tune.forget, "Go back to the default launch shapes on this device"));

  CLI::App* prober = app.add_subcommand(probeDisplayName)->group("");

  // What follows -- in `profile` is the program's own, whatever it looks like.
  char** const end = argc > 1 && argv[1] == profiler->get_name()
                         ? std::find(argv, argv + argc, std::string_view("--"))
                         : argv + argc;
  try {
    app.parse(static_cast<int>(end - argv), argv);
    profile.command.insert(profile.command.end(), std::min(end + 1, argv + argc), argv + argc);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : badInput;
  }
  if (!app.get_subcommands().empty() &&
      (!window.scene.empty() || !window.overrides.empty() || window.backend)) {
    throw InputError({}, "", "the subcommand comes first, as in: warpglass run SCENE --backend cpu");
  }

  if (profiler->parsed()) {
    return profileCommand(profile);
  }
  if (runner->parsed()) {
    runCommand(run);
  } else if (exporter->parsed()) {
    exportCommand(exported);
  } else if (sweeper->parsed()) {
    sweepCommand(sweep);
  } else if (drawer->parsed()) {
    figureCommand(figure, argv[0]);
  } else if (describer->parsed()) {
    const auto plain = markdown ? DescriptionStyle::markdown : DescriptionStyle::text;
    describeCommand(simulation, json ? DescriptionStyle::json : plain);
  } else if (informer->parsed()) {
    infoCommand(json, measureAgain);
  } else if (bencher->parsed()) {
    benchCommand(bench);
  } else if (tuner->parsed()) {
    tuneCommand(tune);
  } else if (callTimer->parsed()) {
    timeCallsCommand(timesFile);
  } else if (prober->parsed()) {
    probeDisplayCommand(argv[0]);
  } else {
    windowCommand(window, argv[0]);
  }
  return done;
}

int report(const char* message, ExitStatus status) {
  leaveRanks(status, message);
  return status;
}

}  // namespace

int run_program(int argc, char** argv) {
  try {
    const int status = dispatch(argc, argv);
    leaveRanks(done, "");
    return status;
  } catch (const InputError& error) {
    return report(error.what(), badInput);
  } catch (const Cancelled&) {
    return report("Interrupted.", interrupted);
  } catch (const std::bad_alloc&) {
    return report("The computer ran out of memory.", failed);
  } catch (const std::exception& error) {
    // Ctrl-C also ends ffmpeg, and that failure may be noticed first.
    return report(error.what(), wasInterrupted() ? interrupted : failed);
  }
}

}  // namespace warpglass
