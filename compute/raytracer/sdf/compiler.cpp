// Compiles a signed distance function by recursive descent, emitting instructions as it parses. Every call is
// inlined by parsing the function's body again, so a program has no calls.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compute/core/math/vec.hpp"
#include "compute/core/text.hpp"
#include "compute/raytracer/sdf/powers.hpp"
#include "compute/raytracer/sdf/tokens.hpp"

namespace warpglass::raytracer {
namespace {

/// A value, as the instruction that computes each component.
using Components = std::vector<int>;
using Names = std::map<std::string_view, Components>;

constexpr std::size_t any_size = 0;

std::optional<std::size_t> size_of_type(std::string_view name) {
  static const std::map<std::string_view, std::size_t> sizes{
      {"any", any_size}, {"float", 1}, {"vec2", 2}, {"vec3", 3}, {"vec4", 4}};
  const auto found = sizes.find(name);
  return found == sizes.end() ? std::nullopt : std::optional(found->second);
}

std::string type_of(std::size_t size) {
  return size == 1 ? "a float" : fmt::format("a vec{}", size);
}

const std::map<std::string_view, Op>& single_instructions() {
  static const std::map<std::string_view, Op> ops{
      {"min", Op::min}, {"max", Op::max}, {"abs", Op::abs},   {"floor", Op::floor}, {"sqrt", Op::sqrt},
      {"sin", Op::sin}, {"cos", Op::cos}, {"atan", Op::atan}, {"exp", Op::exp},     {"log", Op::log}};
  return ops;
}

class FieldCompiler {
 public:
  FieldProgram compile(std::string_view text) {
    globals_ = {{"pi", {builder_.constant(pi_f)}}, {"PI", {builder_.constant(pi_f)}}};
    for (next_ = library_tokens().data(); next_->kind != Token::Kind::end;) {
      define_function();
    }
    library_ = std::exchange(functions_, {});

    const std::vector<Token> tokens = tokens_of(text);
    next_ = tokens.data();
    globals_["p"] = {builder_.apply(Op::x), builder_.apply(Op::y), builder_.apply(Op::z)};
    names_ = &globals_;
    const auto [result, place] = body();
    if (next_->kind != Token::Kind::end) {
      fail(*next_, "nothing may follow the distance. Is an operator or a name and = missing?");
    }
    require_size(result, 1, *place, "the distance");
    FieldProgram program = builder_.finish(result[0]);
    if (program.size() > max_field_instructions) {
      fail(tokens.front(), fmt::format("this takes {} operations, and a field may have {}", program.size(),
                                       max_field_instructions));
    }
    return program;
  }

 private:
  struct Function {
    std::size_t result;
    std::vector<std::pair<std::size_t, std::string_view>> parameters;
    const Token* body;
  };
  using Functions = std::multimap<std::string_view, Function>;

  /// Limits the recursion depth, so that deeply nested text cannot overflow the stack.
  class Nesting {
   public:
    explicit Nesting(FieldCompiler& compiler) : depth_(++compiler.depth_) {
      constexpr int deepest = 200;
      constexpr int max_work = 500'000;
      if (depth_ > deepest || ++compiler.work_ > max_work ||
          compiler.builder_.size() > 10 * max_field_instructions) {
        compiler.fail(*compiler.next_, depth_ > deepest
                                           ? "this is nested too deeply, or a function calls itself"
                                           : "this takes too many operations");
      }
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  /// An error inside a library function is reported at the user's call.
  [[noreturn]] void fail(const Token& at, const std::string& cause) const {
    if (library_call_ != nullptr) {
      throw ExpressionError(library_call_->offset, fmt::format("in {}: {}", library_call_->text, cause));
    }
    throw ExpressionError(at.offset, cause);
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail(*next_, fmt::format("expected {}, not {}", what,
                             next_->kind == Token::Kind::end ? "the end" : in_quotes(next_->text)));
  }

  bool accept(std::string_view text) {
    const bool found = next_->text == text;
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view text) {
    if (!accept(text)) {
      expected(in_quotes(text));
    }
  }

  const Token& expect_name() {
    if (next_->kind != Token::Kind::name) {
      expected("a name");
    }
    return *next_++;
  }

  /// Looks ahead, no further than the last token.
  const Token& ahead(int steps) const {
    const Token* token = next_;
    for (; steps > 0 && token->kind != Token::Kind::end; --steps) {
      ++token;
    }
    return *token;
  }

  void require_size(const Components& value, std::size_t size, const Token& at, std::string_view what) const {
    if (size != any_size && value.size() != size) {
      fail(at, fmt::format("{} must be {}, not {}", what, type_of(size), type_of(value.size())));
    }
  }

  void define_function() {
    Function function{*size_of_type(next_++->text)};
    const Token& name = expect_name();
    expect("(");
    while (!accept(")")) {
      if (!function.parameters.empty()) {
        expect(",");
      }
      accept("const");
      accept("in");
      const auto size = size_of_type(next_->text);
      if (!size) {
        expected("float, vec2, vec3 or vec4");
      }
      ++next_;
      function.parameters.emplace_back(*size, expect_name().text);
    }
    expect("{");
    function.body = next_;
    for (int open = 1; open > 0; ++next_) {
      if (next_->kind == Token::Kind::end) {
        expected(in_quotes("}"));
      }
      open += (next_->text == "{" ? 1 : 0) - (next_->text == "}" ? 1 : 0);
    }
    functions_.emplace(name.text, std::move(function));
  }

  /// Parses statements and a result. Returns the result, and its first token.
  std::pair<Components, const Token*> body() {
    while (statement()) {
    }
    accept("return");
    const Token* start = next_;
    Components result = expression();
    accept(";");
    return {std::move(result), start};
  }

  bool statement() {
    for (const char* keyword : {"if", "for", "while"}) {
      if (next_->text == keyword) {
        fail(*next_, "there are no loops or branches; choose with a < b ? c : d");
      }
    }
    accept("const");
    const auto size = size_of_type(next_->text);
    if (size && ahead(1).kind == Token::Kind::name && ahead(2).text == "(") {
      define_function();
    } else if (size && ahead(1).kind == Token::Kind::name) {
      ++next_;
      do {
        const Token& name = expect_name();
        expect("=");
        Components value = expression();
        require_size(value, *size, name, name.text);
        (*names_)[name.text] = std::move(value);
      } while (accept(","));
      expect(";");
    } else {
      return assignment();
    }
    return true;
  }

  bool assignment() {
    const bool has_swizzle = ahead(1).text == ".";
    const Token& sign = ahead(has_swizzle ? 3 : 1);
    if (next_->kind != Token::Kind::name || !sign.text.ends_with('=') || sign.text.find_first_of("<>") == 0) {
      return false;
    }
    const Token& name = *next_;
    const Token& letters = ahead(2);
    Components whole = has_swizzle || sign.text != "=" ? named(name) : Components{};
    next_ = &sign + 1;
    Components value = expression();
    expect(";");
    if (sign.text != "=") {
      value = arithmetic(sign, has_swizzle ? swizzled(whole, letters) : whole, value);
    }
    if (has_swizzle) {
      const Components places = places_of(whole, letters);
      require_size(value, places.size(), sign, "the right side");
      for (std::size_t i = 0; i < places.size(); ++i) {
        whole[places[i]] = value[i];
      }
    }
    (*names_)[name.text] = has_swizzle ? whole : value;
    return true;
  }

  /// Applies an operation to each component, broadcasting scalar arguments.
  template <class Emit>
  Components each_component(const Token& at, const std::vector<Components>& arguments, const Emit& emit) {
    std::size_t size = 1;
    for (const Components& argument : arguments) {
      if (size > 1 && argument.size() > 1 && argument.size() != size) {
        fail(at, fmt::format("{} does not go with {}", type_of(size), type_of(argument.size())));
      }
      size = std::max(size, argument.size());
    }
    Components result(size);
    for (std::size_t i = 0; i < size; ++i) {
      const auto part = [&](std::size_t which) {
        return which < arguments.size() ? arguments[which][i % arguments[which].size()] : 0;
      };
      result[i] = emit(part(0), part(1), part(2));
    }
    return result;
  }

  Components apply(const Token& at, Op op, const std::vector<Components>& arguments) {
    return each_component(at, arguments, [&](int a, int b, int c) { return builder_.apply(op, a, b, c); });
  }

  Components arithmetic(const Token& sign, const Components& left, const Components& right) {
    constexpr std::array ops{Op::add, Op::subtract, Op::multiply, Op::divide};
    return apply(sign, ops.at(std::string_view("+-*/").find(sign.text[0])), {left, right});
  }

  Components expression() {
    const Nesting nesting(*this);
    Components value = comparison();
    if (const Token& sign = *next_; accept("?")) {
      const Components if_so = expression();
      expect(":");
      value = apply(sign, Op::select, {value, if_so, expression()});
    }
    return value;
  }

  Components comparison() {
    Components left = sum();
    const Token& sign = *next_;
    if (accept("<") || accept(">=") || accept(">") || accept("<=")) {
      const Components right = sum();
      const bool swapped = sign.text == ">" || sign.text == "<=";
      left = apply(sign, Op::less, {swapped ? right : left, swapped ? left : right});
      left = sign.text.ends_with('=') ? apply(sign, Op::subtract, {{builder_.constant(1)}, left}) : left;
    }
    return left;
  }

  Components sum() {
    Components value = product();
    for (const Token* sign = next_; accept("+") || accept("-"); sign = next_) {
      value = arithmetic(*sign, value, product());
    }
    return value;
  }

  Components product() {
    Components value = factor();
    for (const Token* sign = next_; accept("*") || accept("/"); sign = next_) {
      value = arithmetic(*sign, value, factor());
    }
    return value;
  }

  Components factor() {
    const Nesting nesting(*this);
    if (const Token& sign = *next_; accept("-") || accept("+")) {
      return arithmetic(sign, {builder_.constant(0)}, factor());
    }
    Components value = primary();
    while (accept(".")) {
      value = swizzled(value, expect_name());
    }
    return value;
  }

  Components primary() {
    if (next_->kind == Token::Kind::number) {
      return {builder_.constant(next_++->number)};
    }
    if (accept("(")) {
      Components value = expression();
      expect(")");
      return value;
    }
    if (next_->kind != Token::Kind::name) {
      expected("a number, a name or a bracket");
    }
    const Token& name = *next_++;
    if (!accept("(")) {
      return named(name);
    }
    std::vector<Components> arguments;
    while (!accept(")")) {
      if (!arguments.empty() && !accept(",")) {
        expected("a comma or a closing bracket");
      }
      arguments.push_back(expression());
    }
    return call(name, arguments);
  }

  Components places_of(const Components& value, const Token& letters) const {
    Components places;
    for (const char letter : letters.text) {
      const std::size_t place =
          std::min(std::string_view("xyzw").find(letter), std::string_view("rgba").find(letter));
      if (place >= value.size() || places.size() == 4) {
        fail(letters, fmt::format("{} has no {}", type_of(value.size()), in_quotes(letters.text)));
      }
      places.push_back(static_cast<int>(place));
    }
    return places;
  }

  Components swizzled(const Components& value, const Token& letters) const {
    Components result = places_of(value, letters);
    std::transform(result.begin(), result.end(), result.begin(), [&](int place) { return value[place]; });
    return result;
  }

  Components named(const Token& name) const {
    if (library_call_ != nullptr && name.text == "pi") {
      return {0};  // the first instruction, whatever the user has since called pi
    }
    std::vector<std::string> known;
    for (const Names* names : {static_cast<const Names*>(names_), &globals_}) {
      if (const auto found = names->find(name.text); found != names->end()) {
        return found->second;
      }
      std::transform(names->begin(), names->end(), std::back_inserter(known),
                     [](const auto& each) { return std::string(each.first); });
    }
    known.resize(names_ == &globals_ ? globals_.size() : known.size());
    fail(name, fmt::format("nothing is named {}. {}", in_quotes(name.text), suggestion(name.text, known)));
  }

  Components call(const Token& name, const std::vector<Components>& arguments) {
    std::vector<std::size_t> counts;
    for (const Functions* functions : {&functions_, &library_}) {
      const bool is_hidden = functions == &functions_ && library_call_ != nullptr;
      for (auto [each, end] = functions->equal_range(name.text); each != end && !is_hidden; ++each) {
        if (each->second.parameters.size() == arguments.size()) {
          return expand(name, each->second, arguments, functions == &library_);
        }
        counts.push_back(each->second.parameters.size());
      }
    }
    if (const auto size = size_of_type(name.text); size > any_size) {
      return construct(name, *size, arguments);
    }
    if (auto result = call_built_in(name, arguments, counts)) {
      return *std::move(result);
    }
    if (!counts.empty()) {
      std::sort(counts.begin(), counts.end());
      fail(name, fmt::format("the number of arguments to {} must be {}, not {}", name.text,
                             fmt::join(counts, " or "), arguments.size()));
    }
    fail(name, fmt::format("there is no function {}. {}", in_quotes(name.text),
                           suggestion(name.text, function_names())));
  }

  std::vector<std::string> function_names() const {
    std::vector<std::string> names{"pow", "sum", "vec2", "vec3", "vec4"};
    const auto add = [&](const auto& table) {
      std::transform(table.begin(), table.end(), std::back_inserter(names),
                     [](const auto& each) { return std::string(each.first); });
    };
    add(single_instructions());
    add(library_);
    add(functions_);
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

  /// Emits a built-in call. If the name is known but the argument count is wrong, adds the right one to
  /// `counts`.
  std::optional<Components> call_built_in(const Token& name, const std::vector<Components>& arguments,
                                          std::vector<std::size_t>& counts) {
    const auto takes = [&](std::size_t count) { return counts.emplace_back(count) == arguments.size(); };
    if (const auto found = single_instructions().find(name.text);
        found != single_instructions().end() && takes(operand_count(found->second))) {
      return apply(name, found->second, arguments);
    }
    if (name.text == "pow" && takes(2)) {
      return each_component(name, arguments, [&](int base, int exponent, int /*unused*/) {
        return emit_power(builder_, base, exponent);
      });
    }
    if (name.text == "sum" && takes(1)) {
      int total = builder_.constant(0);
      for (const int part : arguments[0]) {
        total = builder_.apply(Op::add, total, part);
      }
      return Components{total};
    }
    if (name.text == "mandelbulb" && takes(3)) {
      constexpr float max_iterations = 32;
      require_size(arguments[0], 3, name, "the point");
      require_size(arguments[1], 1, name, "the power");
      const Instruction iterations = builder_.at(arguments[2][0]);
      if (iterations.op != Op::constant || !(iterations.value >= 1 && iterations.value <= max_iterations)) {
        fail(name, fmt::format("the iterations must be a constant from 1 to {}", max_iterations));
      }
      return Components{emit_mandelbulb(builder_, {arguments[0][0], arguments[0][1], arguments[0][2]},
                                        arguments[1][0], static_cast<int>(iterations.value))};
    }
    return std::nullopt;
  }

  Components construct(const Token& name, std::size_t size, const std::vector<Components>& arguments) const {
    Components all;
    for (const Components& argument : arguments) {
      all.insert(all.end(), argument.begin(), argument.end());
    }
    if (all.size() != size && (arguments.size() != 1 || (all.size() > 1 && all.size() < size))) {
      fail(name, fmt::format("{} cannot be made of {} numbers", type_of(size), all.size()));
    }
    all.resize(size, int{all.front()});
    return all;
  }

  Components expand(const Token& name, const Function& function, const std::vector<Components>& arguments,
                    bool in_library) {
    Names locals;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto& [size, parameter] = function.parameters[i];
      require_size(arguments[i], size, name, fmt::format("argument {} of {}", i + 1, name.text));
      locals[parameter] = arguments[i];
    }
    const Token* const resume = std::exchange(next_, function.body);
    Names* const outer_names = std::exchange(names_, &locals);
    const Token* const outer_call =
        std::exchange(library_call_, in_library && library_call_ == nullptr ? &name : library_call_);
    auto [result, place] = body();
    expect("}");
    require_size(result, function.result, *place, "the result");
    next_ = resume;
    names_ = outer_names;
    library_call_ = outer_call;
    return std::move(result);
  }

  ProgramBuilder builder_;
  Functions library_;
  Functions functions_;
  Names globals_;
  Names* names_ = nullptr;
  const Token* next_ = nullptr;
  const Token* library_call_ = nullptr;
  int depth_ = 0;
  int work_ = 0;
};

}  // namespace

FieldProgram compile_field(std::string_view text) {
  return FieldCompiler().compile(text);
}

}  // namespace warpglass::raytracer
