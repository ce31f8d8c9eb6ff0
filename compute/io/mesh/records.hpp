#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "compute/core/errors.hpp"
#include "compute/core/math/vec.hpp"
#include "compute/core/text.hpp"
#include "compute/io/words.hpp"

namespace warpglass {

/// A tokenizer of lines and words, which skips blank lines and comments. Each error names its line.
class Records {
 public:
  Records(std::string path, std::string_view text) : path_(std::move(path)), rest_(text) {}

  /// Moves to the next line, and returns false at the end. A backslash continues a line.
  bool next() {
    for (words_ = {}; words_.empty() && !rest_.empty();) {
      words_ = take_content();
      has_joined_ = words_.ends_with('\\');
      if (has_joined_) {
        for (joined_ = words_; joined_.ends_with('\\'); joined_ += take_content()) {
          joined_.back() = ' ';
        }
        words_ = joined_;
      }
    }
    return !words_.empty();
  }

  void require_next(const std::string& what) {
    if (!next()) {
      fail("it is cut short: " + what + " should follow");
    }
  }

  bool has_word() const { return !trimmed(words_).empty(); }
  std::string_view word() { return take_word(words_); }

  /// The rest of the line as a name, in which `#` starts no comment.
  std::string_view name() const {
    return trimmed(has_joined_ ? words_ : std::string_view(words_.begin(), line_end_));
  }

  std::int64_t integer(const char* what) { return parsed<std::int64_t>(what); }

  /// Reads a count that the rest of the file has room for, so that it is safe to allocate.
  int count(const char* what) {
    const std::int64_t number = integer(what);
    if (number < 0 || number > std::ssize(rest_) / 2) {
      fail(number < 0 ? std::string(what) + " cannot be negative"
                      : "it is cut short: " + std::string(what) + " is " + std::to_string(number));
    }
    return static_cast<int>(number);
  }

  double number(const char* what) {
    const auto value = parsed<double>(what);
    if (!(std::abs(value) < 1e30)) {
      fail(std::string(what) + " must be finite");
    }
    return value;
  }

  /// Reads a number, which may be NaN or infinite.
  double any_number(const char* what) { return parsed<double>(what); }

  Vec3d point() { return {number("a coordinate"), number("a coordinate"), number("a coordinate")}; }

  int line() const { return line_; }

  /// What follows this line, for a format that turns binary.
  std::string_view& rest() { return rest_; }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError({path_, line_}, "", cause); }

 private:
  std::string_view take_content() {
    ++line_;
    const std::string_view line = take_line(rest_);
    line_end_ = line.end();
    return trimmed(line.substr(0, line.find('#')));
  }

  template <class T>
  T parsed(const char* what) {
    const std::string_view text = word();
    const auto value = number_in<T>(text);
    if (!value) {
      fail(text.empty() ? std::string(what) + " is missing"
                        : std::string("expected ") + what + ", and found " + in_quotes(text) +
                              (text.find(',') == std::string_view::npos
                                   ? ""
                                   : "; the decimal mark is a point, and spaces separate numbers"));
    }
    return *value;
  }

  std::string path_;
  std::string_view rest_;
  std::string_view words_;
  std::string_view::const_iterator line_end_{};
  std::string joined_;
  bool has_joined_ = false;
  int line_ = 0;
};

}  // namespace warpglass
