#include "compute/io/data/touchstone.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "compute/core/errors.hpp"
#include "compute/core/math/vec.hpp"
#include "compute/io/text_file.hpp"
#include "compute/io/words.hpp"

namespace warpglass {
namespace {

constexpr std::size_t max_touchstone_bytes = 200'000'000;
constexpr int max_ports = 100;

/// The number of ports that a file's name gives, 0 for .ts, or nothing for another name.
std::optional<int> ports_in_name(const std::string& path) {
  static const std::regex extension(R"(\.(?:[syz](\d{1,3})p|ts))");
  const std::string ending = lower_case(path.substr(std::min(path.rfind('.'), path.size())));
  std::smatch parts;
  return std::regex_match(ending, parts, extension)
             ? std::optional(parts[1].matched ? std::stoi(parts[1]) : 0)
             : std::nullopt;
}

class TouchstoneReader {
 public:
  explicit TouchstoneReader(const std::string& path) : path_(path) {
    network_.ports = ports_in_name(path).value_or(0);
  }

  Network read() && {
    const std::string text = lower_case(read_text_lines(path_, "a Touchstone file", max_touchstone_bytes));
    for (std::string_view rest = text; !rest.empty() && part_ != Part::end;) {
      ++line_;
      const std::string_view whole = take_line(rest);
      read_line(trimmed(whole.substr(0, whole.find('!'))));
    }
    if (!numbers_.empty() || network_.frequencies.empty()) {
      fail(numbers_.empty() ? "it holds no network data"
                            : "it ends before the last frequency has all its values");
    }
    return std::move(network_);
  }

 private:
  enum class Part : std::uint8_t { data, references, information, end };

  [[noreturn]] void fail(const std::string& cause) const { throw InputError({path_, line_}, "", cause); }

  /// Some analysers write their locale's decimal comma.
  double number(std::string_view word) const {
    std::string text(word);
    std::ranges::replace(text, ',', '.');
    const auto value = number_in<double>(text);
    if (!value) {
      fail("expected a number, not " + in_quotes(word));
    }
    return *value;
  }

  void read_line(std::string_view line) {
    if (line.starts_with('[')) {
      const std::size_t close = std::min(line.find(']'), line.size() - 1);
      read_keyword(line.substr(1, close - 1), trimmed(line.substr(close + 1)));
    } else if (line.starts_with('#') && part_ != Part::information) {
      read_options(line.substr(1));
    } else if (part_ == Part::references) {
      read_references(line);
    } else if (part_ == Part::data && !line.empty()) {
      read_data(line);
    }
  }

  void read_keyword(std::string_view keyword, std::string_view argument) {
    part_ = part_ == Part::information && keyword != "end information" ? part_ : Part::data;
    if (keyword == "version") {
      is_version_2_ = true;
    } else if (keyword == "number of ports") {
      network_.ports = static_cast<int>(clamped(number(argument), 0.0, max_ports + 1.0));
    } else if (keyword == "two-port data order") {
      is_by_columns_ = argument == "21_12";
    } else if (keyword == "matrix format") {
      matrix_format_ = argument;
    } else if (keyword == "reference") {
      part_ = Part::references;
      read_references(argument);
    } else if (keyword == "begin information") {
      part_ = Part::information;
    } else if (keyword == "noise data" || keyword == "end") {
      part_ = Part::end;
    } else if (keyword == "mixed-mode order") {
      fail("mixed-mode parameters cannot be shown; export single-ended ones");
    }
  }

  void read_references(std::string_view line) {
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
      network_.resistances.push_back(number(word));
    }
    part_ = std::ssize(network_.resistances) < network_.ports ? Part::references : Part::data;
  }

  /// Only the first option line counts. Its words may come in any order.
  void read_options(std::string_view line) {
    static const std::map<std::string_view, double> hertz{
        {"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", 1e9}, {"thz", 1e12}};
    if (std::exchange(has_options_, true)) {
      return;
    }
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
      if (hertz.contains(word)) {
        hertz_ = hertz.at(word);
      } else if (word == "ri" || word == "ma" || word == "db") {
        format_ = word;
      } else if (word == "s" || word == "y" || word == "z") {
        parameter_ = word.front();
      } else if (word == "r") {
        const std::string_view value = take_word(line);
        resistance_ = value.empty() ? resistance_ : number(value);
      } else if (!number_in<double>(word)) {
        fail(in_quotes(word) +
             " is not an option that can be read: expected a frequency's unit, S, Y or Z, RI, MA or DB, and "
             "R");
      }
    }
  }

  void read_data(std::string_view line) {
    if (!has_options_) {
      fail("expected the option line first, such as \"# GHz S RI R 50\"");
    }
    if (network_.ports < 1 || network_.ports > max_ports || (parameter_ != 's' && network_.ports > 1)) {
      fail(fmt::format("only S-parameters of 1 to {} ports, or one port's Y or Z, can be read", max_ports));
    }
    const bool starts_frequency = numbers_.empty();
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
      numbers_.push_back(number(word));
    }

    if (starts_frequency && !network_.frequencies.empty() &&
        hertz_ * numbers_.front() <= network_.frequencies.back()) {
      constexpr std::size_t noise_columns = 5;
      if (network_.ports == 2 && numbers_.size() == noise_columns) {
        numbers_.clear();
        part_ = Part::end;
        return;
      }
      if (hertz_ * numbers_.front() < network_.frequencies.back()) {
        fail("the frequencies must rise");
      }
    }
    const std::size_t ports = network_.ports;
    const std::size_t wanted = 1 + (matrix_format_ == "full" ? 2 * ports * ports : ports * (ports + 1));
    if (numbers_.size() > wanted) {
      fail(fmt::format("a frequency of a network with {} port{} has {} numbers, and this has more", ports,
                       ports == 1 ? "" : "s", wanted));
    }
    if (numbers_.size() == wanted) {
      add_frequency();
    }
  }

  std::complex<double> s_parameter(double first, double second) const {
    const double size = format_ == "db" ? std::pow(10, first / 20) : first;
    const std::complex value =
        format_ == "ri" ? std::complex(first, second) : size * std::polar(1.0, second * pi / 180);
    // Version 1 stores Y and Z relative to the reference.
    const double scale = is_version_2_ ? network_.resistances.front() : 1;
    if (parameter_ == 'z') {
      return (value - scale) / (value + scale);
    }
    return parameter_ == 'y' ? (1.0 - scale * value) / (1.0 + scale * value) : value;
  }

  void add_frequency() {
    const int ports = network_.ports;
    network_.resistances.resize(ports, resistance_);
    network_.frequencies.push_back(hertz_ * numbers_.front());
    const std::size_t first = network_.values.size();
    network_.values.resize(first + static_cast<std::size_t>(ports) * ports);

    std::size_t next = 1;
    for (int row = 0; row < ports; ++row) {
      for (int column = matrix_format_ == "upper" ? row : 0;
           column <= (matrix_format_ == "lower" ? row : ports - 1); ++column, next += 2) {
        const std::complex value = s_parameter(numbers_.at(next), numbers_.at(next + 1));
        const bool is_transposed = ports == 2 && is_by_columns_;
        if (!is_transposed || matrix_format_ != "full") {
          network_.values[first + static_cast<std::size_t>(row) * ports + column] = value;
        }
        if (is_transposed || matrix_format_ != "full") {
          network_.values[first + static_cast<std::size_t>(column) * ports + row] = value;
        }
      }
    }
    numbers_.clear();
  }

  const std::string& path_;
  int line_ = 0;
  Part part_ = Part::data;
  Network network_;
  std::vector<double> numbers_;  ///< Those of the frequency being read.

  bool has_options_ = false;
  bool is_version_2_ = false;
  bool is_by_columns_ = true;  ///< Whether two ports' values are S11, S21, S12, S22.
  double hertz_ = 1e9;
  char parameter_ = 's';
  std::string format_ = "ma";
  std::string matrix_format_ = "full";
  double resistance_ = 50;
};

}  // namespace

bool is_touchstone_file(const std::string& path) {
  return ports_in_name(path).has_value();
}

Network read_touchstone(const std::string& path) {
  return TouchstoneReader(path).read();
}

}  // namespace warpglass
