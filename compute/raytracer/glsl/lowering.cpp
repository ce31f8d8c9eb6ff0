// Lowers glslang's syntax tree by partial evaluation: calls are inlined, what is constant is computed, and
// short loops are unrolled.

#include "compute/raytracer/glsl/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "compute/core/text.hpp"
#include "compute/raytracer/glsl/operations.hpp"
#include "compute/raytracer/sdf/control_flow.hpp"

namespace warpglass::raytracer {
namespace {

using enum glslang::TOperator;
using glslang::TIntermAggregate;
using glslang::TIntermBinary;
using glslang::TIntermSymbol;
using glslang::TIntermTyped;

double number_in(const glslang::TConstUnion& value) {
  if (value.getType() == glslang::EbtBool) {
    return value.getBConst() ? 1 : 0;
  }
  if (value.getType() == glslang::EbtInt) {
    return value.getIConst();
  }
  return value.getType() == glslang::EbtUint ? value.getUConst() : value.getDConst();
}

int constant_index(const TIntermNode& node) {
  return static_cast<int>(number_in(node.getAsConstantUnion()->getConstArray()[0]));
}

bool selects_part(const TIntermBinary* node) {
  return node != nullptr && node->getOp() >= EOpIndexDirect && node->getOp() <= EOpVectorSwizzle;
}

/// The operator of a compound assignment, an increment or a decrement.
std::optional<glslang::TOperator> operator_within(glslang::TOperator op) {
  static const std::map<glslang::TOperator, glslang::TOperator> operators{
      {EOpAddAssign, EOpAdd},
      {EOpSubAssign, EOpSub},
      {EOpMulAssign, EOpMul},
      {EOpVectorTimesMatrixAssign, EOpVectorTimesMatrix},
      {EOpVectorTimesScalarAssign, EOpMul},
      {EOpMatrixTimesScalarAssign, EOpMul},
      {EOpMatrixTimesMatrixAssign, EOpMatrixTimesMatrix},
      {EOpDivAssign, EOpDiv},
      {EOpModAssign, EOpMod},
      {EOpAndAssign, EOpAnd},
      {EOpInclusiveOrAssign, EOpInclusiveOr},
      {EOpExclusiveOrAssign, EOpExclusiveOr},
      {EOpLeftShiftAssign, EOpLeftShift},
      {EOpRightShiftAssign, EOpRightShift},
      {EOpPreIncrement, EOpAdd},
      {EOpPostIncrement, EOpAdd},
      {EOpPreDecrement, EOpSub},
      {EOpPostDecrement, EOpSub}};
  const auto found = operators.find(op);
  return found == operators.end() ? std::nullopt : std::optional(found->second);
}

class Lowering {
 public:
  Lowering(const ParsedShader& shader, CompiledField& field) : shader_(shader), field_(field) {}

  void run() {
    for (const TIntermAggregate* function : shader_.functions()) {
      functions_[std::string(function->getName())] = function;
    }
    for (const TIntermSymbol* global : shader_.globals()) {
      if (global->getQualifier().storage == glslang::EvqGlobal) {
        globals_[global->getId()] = allocate(*global);
      }
    }
    Frame outermost;
    frame_ = &outermost;
    for (const TIntermNode* initializer : shader_.initializers()) {
      statement(initializer);
    }
    const TIntermAggregate& entry = *functions_.at("wg_distance(vf3;");
    std::vector<Components> point{{builder_.apply(Op::x), builder_.apply(Op::y), builder_.apply(Op::z)}};
    const Components distance = inlined(entry, point, entry);
    field_.program = builder_.finish(distance[0]);
    frame_ = nullptr;
    if (std::ssize(field_.program.instructions) > max_field_instructions) {
      fail(entry, fmt::format("this takes {} operations, and a field may have {}",
                              count_text(static_cast<double>(field_.program.instructions.size())),
                              count_text(max_field_instructions)));
    }
    report_inputs();
  }

 private:
  /// What can be assigned to: some slots, or one of several sets of them after an index that varies.
  struct Alternative {
    int condition;
    Components slots;
  };
  using Place = std::vector<Alternative>;

  /// A call that is being inlined.
  struct Frame {
    std::map<long long, Components> locals;
    Place result;
    int return_label = 0;
    int break_label = 0;
    int continue_label = 0;
  };

  /// Bounds the recursion and the work.
  class Visit {
   public:
    Visit(Lowering& lowering, const TIntermNode& node) : depth_(++lowering.depth_) {
      constexpr int deepest = 3000;
      constexpr int max_visits = 3'000'000;
      if (depth_ > deepest || ++lowering.visits_ > max_visits ||
          lowering.builder_.size() > 5 * max_field_instructions) {
        lowering.fail(node,
                      depth_ > deepest ? "this is nested too deeply" : "this takes too many operations");
      }
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { --depth_; }

   private:
    int& depth_;
  };

  [[noreturn]] void fail(const TIntermNode& node, const std::string& cause) const {
    throw FieldError(shader_.offset_of(node), cause);
  }

  std::size_t size_of(const TIntermTyped& node) const {
    constexpr int max_scalars = 16384;
    const glslang::TType& type = node.getType();
    if (type.containsUnsizedArray() || (type.isArray() && type.getOuterArraySize() > max_scalars) ||
        static_cast<unsigned>(type.computeNumComponents()) > max_scalars) {
      fail(node, fmt::format("an array needs a size, of at most {} numbers", max_scalars));
    }
    return type.computeNumComponents();
  }

  Components allocate(const TIntermTyped& node) {
    Components slots(size_of(node));
    std::iota(slots.begin(), slots.end(), flow_.slots.size());
    flow_.slots.resize(flow_.slots.size() + slots.size(), ProgramBuilder::zero);
    return slots;
  }

  Place whole(Components slots) { return {{builder_.constant(1), std::move(slots)}}; }

  Components selected(int condition, Components if_so, const Components& if_not) {
    for (std::size_t i = 0; i < if_so.size(); ++i) {
      if_so[i] = builder_.apply(Op::select, condition, if_so[i], if_not[i]);
    }
    return if_so;
  }

  Components values_in(Components slots) const {
    std::ranges::transform(slots, slots.begin(), [&](int slot) { return flow_.slots[slot]; });
    return slots;
  }

  Components load(const Place& place) {
    Components value = values_in(place[0].slots);
    for (const Alternative& other : std::span(place).subspan(1)) {
      value = selected(other.condition, values_in(other.slots), value);
    }
    return value;
  }

  void store(const Place& place, const Components& value) {
    for (const auto& [condition, slots] : place) {
      const Components stored = selected(condition, value, values_in(slots));
      for (std::size_t i = 0; i < slots.size(); ++i) {
        flow_.slots[slots[i]] = stored[i];
      }
    }
  }

  /// The positions, in its left operand, that an index, a member or a swizzle selects.
  Place positions_of(const TIntermBinary& node) {
    Components positions(size_of(node));
    if (node.getOp() == EOpVectorSwizzle) {
      std::ranges::transform(node.getRight()->getAsAggregate()->getSequence(), positions.begin(),
                             [](const TIntermNode* letter) { return constant_index(*letter); });
      return whole(positions);
    }
    const auto from = [&](std::size_t first) {
      std::iota(positions.begin(), positions.end(), first);
      return positions;
    };
    if (node.getOp() == EOpIndexDirectStruct) {
      std::size_t first = 0;
      for (int member = 0; member < constant_index(*node.getRight()); ++member) {
        first += (*node.getLeft()->getType().getStruct())[member].type->computeNumComponents();
      }
      return whole(from(first));
    }
    const auto count = static_cast<Word>(size_of(*node.getLeft()) / positions.size());
    const int index = expression(*node.getRight())[0];
    if (const std::optional<Word> known = builder_.constant_value(index)) {
      return whole(from(std::min(*known, count - 1) * positions.size()));
    }
    Place choices;
    for (Word i = 0; i < count; ++i) {
      choices.push_back(
          {builder_.apply(Op::int_equal, index, builder_.constant(i)), from(i * positions.size())});
    }
    return choices;
  }

  static Components picked(const Components& all, Components positions) {
    std::ranges::transform(positions, positions.begin(), [&](int position) { return all[position]; });
    return positions;
  }

  Place place_of(const TIntermTyped& node) {
    if (const TIntermSymbol* symbol = node.getAsSymbolNode()) {
      if (const auto global = globals_.find(symbol->getId()); global != globals_.end()) {
        written_.insert(symbol->getId());
        return whole(global->second);
      }
      Components& slots = frame_->locals[symbol->getId()];
      slots = slots.empty() ? allocate(node) : slots;
      return whole(slots);
    }
    if (!selects_part(node.getAsBinaryNode())) {
      fail(node, "this cannot be assigned to");
    }
    const Place outer = place_of(*node.getAsBinaryNode()->getLeft());
    Place place;
    for (const Alternative& part : positions_of(*node.getAsBinaryNode())) {
      for (const auto& [condition, slots] : outer) {
        place.push_back({builder_.apply(Op::select, condition, part.condition, ProgramBuilder::zero),
                         picked(slots, part.slots)});
      }
    }
    return place;
  }

  Components constants(const glslang::TConstUnionArray& values, const TIntermTyped& node) {
    Components parts(size_of(node));
    const std::vector<Scalar> types = scalars_of(node.getType());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = builder_.constant(word_of(number_in(values[i % values.size()]), types[i]));
    }
    return parts;
  }

  /// A uniform, or another of a shader's inputs, which is treated as one.
  Components input(const TIntermSymbol& symbol) {
    const std::string name(symbol.getName());
    Components parts(size_of(symbol));
    auto uniform = std::ranges::find(field_.uniforms, name, &FieldUniform::name);
    if (uniform == field_.uniforms.end()) {
      uniform = field_.uniforms.insert(
          uniform, {name, uniform_scalars_, scalars_of(symbol.getType()), std::vector<double>(parts.size())});
      uniform_scalars_ += static_cast<int>(parts.size());
      for (int i = 0; i < std::min<int>(symbol.getConstArray().size(), parts.size()); ++i) {
        uniform->values[i] = number_in(symbol.getConstArray()[i]);
      }
    }
    for (int i = 0; i < std::ssize(parts); ++i) {
      parts[i] = builder_.uniform(uniform->first + i);
    }
    return parts;
  }

  Components variable(const TIntermSymbol& symbol) {
    const glslang::TQualifier& qualifier = symbol.getQualifier();
    if (qualifier.storage == glslang::EvqConst && !symbol.getConstArray().empty()) {
      return constants(symbol.getConstArray(), symbol);
    }
    if (qualifier.isUniformOrBuffer() || qualifier.isPipeInput()) {
      return input(symbol);
    }
    if (const auto global = globals_.find(symbol.getId()); global != globals_.end()) {
      read_[symbol.getId()] = std::string(symbol.getName());
      return values_in(global->second);
    }
    return load(place_of(symbol));
  }

  void report_inputs() {
    std::set<int> used;
    for (const Instruction& each : field_.program.instructions) {
      used.insert(each.op == Op::uniform ? static_cast<int>(each.word) : -1);
    }
    std::erase_if(field_.uniforms, [&](const FieldUniform& uniform) {
      return used.lower_bound(uniform.first) ==
             used.lower_bound(uniform.first + static_cast<int>(uniform.values.size()));
    });
    for (const auto& [id, name] : read_) {
      if (!written_.contains(id)) {
        field_.notes.push_back(
            fmt::format("the distance function reads the variable {} and never sets it, so it is 0. "
                        "Give it a value where it is declared",
                        in_quotes(name)));
      }
    }
    if (reads_texture_) {
      field_.notes.emplace_back(
          "the distance function reads a texture, which is black, since none can be given");
    }
  }

  Components operation(const TIntermTyped& node, glslang::TOperator op,
                       const std::vector<TypedValue>& arguments) {
    size_of(node);
    std::optional<Components> result = emit_operation(builder_, op, arguments, node.getType());
    if (!result) {
      fail(node, "a distance function cannot use this built-in function");
    }
    return *std::move(result);
  }

  TypedValue typed(const TIntermNode& node) {
    return {expression(*node.getAsTyped()), &node.getAsTyped()->getType()};
  }

  Components conditional(const TIntermTyped& node, int condition, const std::function<Components()>& if_so,
                         const std::function<Components()>& if_not) {
    const Place result = whole(allocate(node));
    flow_.branch(condition, [&] { store(result, if_so()); }, [&] { store(result, if_not()); });
    return load(result);
  }

  Components binary(const TIntermBinary& node) {
    const glslang::TOperator op = node.getOp();
    if (selects_part(&node)) {
      const Components all = expression(*node.getLeft());
      const Place choices = positions_of(node);
      Components value = picked(all, choices[0].slots);
      for (const auto& [condition, positions] : std::span(choices).subspan(1)) {
        value = selected(condition, picked(all, positions), value);
      }
      return value;
    }
    if (op == EOpLogicalAnd || op == EOpLogicalOr) {
      const int left = expression(*node.getLeft())[0];
      const std::function<Components()> right = [&] { return expression(*node.getRight()); };
      const std::function<Components()> settled = [&] {
        return Components{builder_.constant(op == EOpLogicalOr ? 1 : 0)};
      };
      return op == EOpLogicalAnd ? conditional(node, left, right, settled)
                                 : conditional(node, left, settled, right);
    }
    const std::optional<glslang::TOperator> compound = operator_within(op);
    if (op != EOpAssign && !compound) {
      return operation(node, op, {typed(*node.getLeft()), typed(*node.getRight())});
    }
    const Place place = place_of(*node.getLeft());
    const TypedValue right = typed(*node.getRight());
    Components value =
        compound ? operation(node, *compound, {{load(place), &node.getType()}, right}) : right.parts;
    store(place, value);
    return value;
  }

  Components unary(const glslang::TIntermUnary& node) {
    const std::optional<glslang::TOperator> step = operator_within(node.getOp());
    if (!step) {
      return operation(node, node.getOp(), {typed(*node.getOperand())});
    }
    const Place place = place_of(*node.getOperand());
    const TypedValue before{load(place), &node.getType()};
    const int one = builder_.constant(word_of(1, scalars_of(node.getType())[0]));
    const Components after = operation(node, *step, {before, {{one}, &node.getType()}});
    store(place, after);
    return node.getOp() == EOpPreIncrement || node.getOp() == EOpPreDecrement ? after : before.parts;
  }

  /// Inlines a function. Its parameters' last values replace `arguments`.
  Components inlined(const TIntermAggregate& function, std::vector<Components>& arguments,
                     const TIntermNode& call) {
    if (!open_calls_.insert(&function).second) {
      fail(call, "a function may not call itself");
    }
    const std::size_t outer_slots = flow_.slots.size();
    Frame frame{.result = whole(allocate(function)), .return_label = flow_.open_label()};
    Frame* const outer = std::exchange(frame_, &frame);
    const std::vector<const TIntermSymbol*> parameters = parameters_of(function);
    std::vector<Place> places;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      places.push_back(parameters[i]->getName().empty() ? whole(allocate(*parameters[i]))
                                                        : place_of(*parameters[i]));
      store(places.back(), arguments[i]);
    }
    statement(function.getSequence().size() > 1 ? function.getSequence()[1] : nullptr);
    flow_.place_label();
    if (!flow_.is_reachable()) {
      fail(*last_loop_, "this loop is endless");
    }

    std::ranges::transform(places, arguments.begin(), [&](const Place& place) { return load(place); });
    Components result = load(frame.result);
    flow_.slots.resize(outer_slots);
    frame_ = outer;
    open_calls_.erase(&function);
    return result;
  }

  Components call(const TIntermAggregate& node) {
    const auto function = functions_.find(std::string(node.getName()));
    if (function == functions_.end()) {
      fail(node, fmt::format("{} is declared, but has no body", in_quotes(name_of(node))));
    }
    const std::vector<const TIntermSymbol*> parameters = parameters_of(*function->second);
    std::vector<Components> arguments;
    std::vector<Place> outputs(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const TIntermTyped& argument = *node.getSequence()[i]->getAsTyped();
      outputs[i] = parameters[i]->getQualifier().isParamOutput() ? place_of(argument) : Place();
      arguments.push_back(outputs[i].empty() ? expression(argument) : load(outputs[i]));
    }
    Components result = inlined(*function->second, arguments, node);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      store(outputs[i], arguments[i]);
    }
    return result;
  }

  Components aggregate(const TIntermAggregate& node) {
    const glslang::TIntermSequence& operands = node.getSequence();
    if (node.getOp() == EOpFunctionCall) {
      return call(node);
    }
    if (node.getOp() == EOpComma || node.getOp() == EOpSequence) {
      std::for_each(operands.begin(), operands.end() - 1, [&](const TIntermNode* each) { statement(each); });
      return expression(*operands.back()->getAsTyped());
    }
    if (node.isTexture()) {
      // As OpenGL's samplers do when they have no texture.
      reads_texture_ = true;
      Components texel(size_of(node), ProgramBuilder::zero);
      texel.back() = texel.size() == 4 ? builder_.number(1) : texel.back();
      return texel;
    }
    if (node.getOp() == EOpModf) {
      const TypedValue value = typed(*operands[0]);
      const TypedValue integral{operation(node, EOpTrunc, {value}), value.type};
      store(place_of(*operands[1]->getAsTyped()), integral.parts);
      return operation(node, EOpSub, {value, integral});
    }
    std::vector<TypedValue> arguments;
    for (const TIntermNode* operand : operands) {
      arguments.push_back(typed(*operand));
    }
    return operation(node, node.getOp(), arguments);
  }

  Components expression(const TIntermTyped& node) {
    const Visit visit(*this, node);
    if (const auto* constant = node.getAsConstantUnion()) {
      return constants(constant->getConstArray(), node);
    }
    if (const auto* symbol = node.getAsSymbolNode()) {
      return variable(*symbol);
    }
    if (const auto* pair = node.getAsBinaryNode()) {
      return binary(*pair);
    }
    if (const auto* single = node.getAsUnaryNode()) {
      return unary(*single);
    }
    if (const auto* choice = node.getAsSelectionNode()) {
      return conditional(
          node, expression(*choice->getCondition())[0],
          [&] { return expression(*choice->getTrueBlock()->getAsTyped()); },
          [&] { return expression(*choice->getFalseBlock()->getAsTyped()); });
    }
    if (node.getAsAggregate() == nullptr) {
      fail(node, "this is not a value");
    }
    return aggregate(*node.getAsAggregate());
  }

  /// Emits one iteration. With `needs_constant`, it returns false if the loop's condition varies.
  bool iteration(const glslang::TIntermLoop& loop, bool needs_constant) {
    bool is_constant = true;
    const auto test = [&] {
      if (loop.getTest() != nullptr && flow_.is_reachable()) {
        const int condition = expression(*loop.getTest())[0];
        is_constant = builder_.constant_value(condition).has_value();
        flow_.branch(condition, [] {}, [&] { flow_.jump(frame_->break_label); });
      }
    };
    if (loop.testFirst()) {
      test();
    }
    if (is_constant || !needs_constant) {
      const int outer = std::exchange(frame_->continue_label, flow_.open_label());
      statement(loop.getBody());
      flow_.place_label();
      frame_->continue_label = outer;
      statement(loop.getTerminal());
    }
    if (!loop.testFirst()) {
      test();
    }
    return is_constant || !needs_constant;
  }

  void loop_statement(const glslang::TIntermLoop& loop) {
    // Unrolling makes the counter a constant. These keep NVRTC quick, and the code within the GPU's cache.
    constexpr int max_trips = 64;
    constexpr int max_unrolled_work = 1200;
    const int outer = std::exchange(frame_->break_label, flow_.open_label());
    const int start = builder_.size();
    const bool is_unrolled = flow_.try_emitting([&] {
      for (int trips = 0; flow_.is_reachable(); ++trips) {
        if (trips > max_trips || builder_.work_since(start) > max_unrolled_work || !iteration(loop, true)) {
          return false;
        }
      }
      return true;
    });
    if (!is_unrolled) {
      flow_.loop(shader_.offset_of(loop), [&] { iteration(loop, false); });
      last_loop_ = &loop;
    }
    flow_.place_label();
    frame_->break_label = outer;
  }

  void switch_statement(const glslang::TIntermSwitch& node) {
    const int selector = expression(*node.getCondition()->getAsTyped())[0];
    const int outer = std::exchange(frame_->break_label, flow_.open_label());
    const glslang::TIntermSequence& body = node.getBody()->getSequence();
    const auto is_case = [](const TIntermNode* each) {
      const glslang::TIntermBranch* label = each->getAsBranchNode();
      return label != nullptr && (label->getFlowOp() == EOpCase || label->getFlowOp() == EOpDefault);
    };
    std::vector<std::pair<const TIntermTyped*, int>> cases;
    std::for_each(body.rbegin(), body.rend(), [&](const TIntermNode* each) {
      if (is_case(each)) {
        cases.emplace_back(each->getAsBranchNode()->getExpression(), flow_.open_label());
      }
    });
    int otherwise = frame_->break_label;
    for (const auto& [value, label] : cases) {
      if (value == nullptr) {
        otherwise = label;
      } else if (flow_.is_reachable()) {
        flow_.branch(
            builder_.apply(Op::int_equal, selector, expression(*value)[0]),
            [&, to = label] { flow_.jump(to); }, [] {});
      }
    }
    flow_.jump(otherwise);
    for (const TIntermNode* each : body) {
      is_case(each) ? flow_.place_label() : statement(each);
    }
    flow_.place_label();
    frame_->break_label = outer;
  }

  void jump_statement(const glslang::TIntermBranch& node) {
    if (node.getFlowOp() == EOpBreak || node.getFlowOp() == EOpContinue) {
      flow_.jump(node.getFlowOp() == EOpBreak ? frame_->break_label : frame_->continue_label);
      return;
    }
    if (node.getFlowOp() != EOpReturn) {
      fail(node, "a distance function cannot discard");
    }
    if (node.getExpression() != nullptr) {
      store(frame_->result, expression(*node.getExpression()));
    }
    flow_.jump(frame_->return_label);
  }

  void statement(const TIntermNode* node) {
    if (node == nullptr || !flow_.is_reachable()) {
      return;
    }
    const Visit visit(*this, *node);
    const TIntermAggregate* block = node->getAsAggregate();
    if (block != nullptr &&
        (block->getOp() == EOpSequence || block->getOp() == EOpScope || block->getOp() == EOpNull)) {
      std::ranges::for_each(block->getSequence(), [&](const TIntermNode* each) { statement(each); });
    } else if (const auto* choice = node->getAsSelectionNode()) {
      flow_.branch(
          expression(*choice->getCondition())[0], [&] { statement(choice->getTrueBlock()); },
          [&] { statement(choice->getFalseBlock()); });
    } else if (const auto* loop = node->getAsLoopNode()) {
      loop_statement(*loop);
    } else if (const auto* cases = node->getAsSwitchNode()) {
      switch_statement(*cases);
    } else if (const auto* jump = node->getAsBranchNode()) {
      jump_statement(*jump);
    } else {
      expression(*node->getAsTyped());
    }
  }

  const ParsedShader& shader_;
  CompiledField& field_;
  ProgramBuilder builder_;
  ControlFlow flow_{builder_};
  std::map<std::string, const TIntermAggregate*> functions_;
  std::set<const TIntermAggregate*> open_calls_;
  std::map<long long, Components> globals_;
  std::map<long long, std::string> read_;  ///< The globals that were read.
  std::set<long long> written_;
  Frame* frame_ = nullptr;
  const TIntermNode* last_loop_ = nullptr;
  bool reads_texture_ = false;
  int uniform_scalars_ = 0;
  int depth_ = 0;
  int visits_ = 0;
};

}  // namespace

void lower(const ParsedShader& shader, CompiledField& field) {
  Lowering(shader, field).run();
}

}  // namespace warpglass::raytracer
