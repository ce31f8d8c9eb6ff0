#pragma once

#include <functional>

#include "compute/raytracer/sdf/program_builder.hpp"

namespace warpglass::raytracer {

/// Builds SSA form from structured control flow. A source program's variables are slots, each of which holds
/// a value. Where paths meet with different values in a slot, it gets a φ variable.
class ControlFlow {
 public:
  using Emit = std::function<void()>;

  explicit ControlFlow(ProgramBuilder& builder) : builder_(builder) {}

  std::vector<int> slots;

  /// False after a jump, until a label that something jumps to.
  bool is_reachable() const { return is_reachable_; }

  /// Opens a label for forward jumps. Labels are placed in the reverse of the order in which they are opened.
  int open_label();
  void jump(int label);
  void place_label();

  void branch(int condition, const Emit& if_so, const Emit& if_not);

  /// Emits `iteration` as a loop, which only a jump leaves. `offset` is its place in the source text.
  void loop(std::size_t offset, const Emit& iteration);

  /// Emits code on trial, and takes it back if `attempt` returns false.
  bool try_emitting(const std::function<bool()>& attempt);

 private:
  struct Edge {
    int jump;
    int loop;  ///< The start of the innermost loop that it comes from, or -1.
    std::vector<int> slots;

    int at(std::size_t slot) const { return slot < slots.size() ? slots[slot] : ProgramBuilder::zero; }
  };

  struct Label {
    int start;
    std::vector<Edge> edges;
  };

  void restore(std::vector<int> saved);
  void merge(const Label& label);
  bool is_cheap_and_straight(int test, const Label& end) const;

  ProgramBuilder& builder_;
  std::vector<Label> labels_;
  int loop_ = -1;
  bool is_reachable_ = true;
};

}  // namespace warpglass::raytracer
