#include "compute/raytracer/sdf/control_flow.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace warpglass::raytracer {

/// Slots that were added since the copy was made are zero.
void ControlFlow::restore(std::vector<int> saved) {
  saved.resize(slots.size(), ProgramBuilder::zero);
  slots = std::move(saved);
  is_reachable_ = true;
}

int ControlFlow::open_label() {
  labels_.push_back({builder_.size()});
  return static_cast<int>(labels_.size()) - 1;
}

void ControlFlow::jump(int label) {
  if (std::exchange(is_reachable_, false)) {
    labels_[label].edges.push_back({builder_.append({Op::jump}), loop_, slots});
  }
}

void ControlFlow::place_label() {
  jump(static_cast<int>(labels_.size()) - 1);
  const Label label = std::move(labels_.back());
  labels_.pop_back();
  if (label.edges.size() == 1 && label.edges[0].jump == builder_.size() - 1 && label.edges[0].loop == loop_) {
    builder_.roll_back(label.edges[0].jump);
    restore(label.edges[0].slots);
  } else if (!label.edges.empty()) {
    merge(label);
  }
}

void ControlFlow::merge(const Label& label) {
  builder_.forget_since(label.start);
  const int place = builder_.append({Op::label});
  for (const Edge& edge : label.edges) {
    builder_.set_target(edge.jump, place);
  }
  restore(label.edges[0].slots);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    // A value that leaves a loop needs a variable too, since a CPU's other lanes go on to overwrite it.
    const int first = slots[slot];
    const bool is_local = first >= label.start && !builder_.is_invariant(first);
    if (std::ranges::any_of(label.edges, [&](const Edge& edge) {
          return edge.at(slot) != first || (is_local && edge.loop != loop_);
        })) {
      slots[slot] = builder_.append({Op::variable});
      for (const Edge& edge : label.edges) {
        builder_.assign_before(edge.jump, slots[slot], edge.at(slot));
      }
    }
  }
}

/// Whether computing both sides of a branch would cost less than jumping.
bool ControlFlow::is_cheap_and_straight(int test, const Label& end) const {
  constexpr int max_work = 16;
  constexpr int own_jumps = 3;
  if (end.edges.size() != 2 || builder_.work_since(test) > max_work) {
    return false;
  }
  int jumps = 0;
  for (int i = test; i < builder_.size(); ++i) {
    jumps += is_jump(builder_.op_of(i)) ? 1 : 0;
  }
  return jumps == own_jumps;
}

void ControlFlow::branch(int condition, const Emit& if_so, const Emit& if_not) {
  if (builder_.constant_value(condition)) {
    condition != ProgramBuilder::zero ? if_so() : if_not();
    return;
  }
  const int end = open_label();
  const std::vector<int> before = slots;
  const int test = builder_.append({Op::jump_unless, {condition}});
  if_so();
  jump(end);

  builder_.forget_since(test);
  const int otherwise = builder_.append({Op::label});
  builder_.set_target(test, otherwise);
  restore(before);
  if_not();
  jump(end);

  if (!is_cheap_and_straight(test, labels_[end])) {
    place_label();
    return;
  }
  const std::vector<Edge> edges = std::move(labels_[end].edges);
  labels_.pop_back();
  for (const int index : {test, otherwise, edges[0].jump, edges[1].jump}) {
    builder_.erase(index);
  }
  is_reachable_ = true;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    slots[slot] = builder_.apply(Op::select, condition, edges[0].at(slot), edges[1].at(slot));
  }
}

bool ControlFlow::try_emitting(const std::function<bool()>& attempt) {
  const int start = builder_.size();
  const std::vector<int> before = slots;
  if (attempt()) {
    return true;
  }
  builder_.roll_back(start);
  for (Label& label : labels_) {
    std::erase_if(label.edges, [&](const Edge& edge) { return edge.jump >= start; });
  }
  restore(before);
  return false;
}

/// The slots that an iteration changes are not known beforehand, so it is emitted until no more are found.
void ControlFlow::loop(std::size_t offset, const Emit& iteration) {
  std::set<std::size_t> carried;
  const auto attempt = [&] {
    const int entry = builder_.append({Op::jump});
    const int start = builder_.append({Op::label});
    builder_.set_target(entry, start);
    for (const std::size_t slot : carried) {
      const int variable = builder_.append({Op::variable});
      builder_.assign_before(entry, variable, std::exchange(slots[slot], variable));
    }
    const Edge at_start{entry, loop_, slots};
    loop_ = start;
    iteration();
    loop_ = at_start.loop;
    if (!std::exchange(is_reachable_, false)) {
      return true;
    }

    const std::size_t known = carried.size();
    const int back = builder_.append({.op = Op::repeat, .word = static_cast<Word>(offset), .target = start});
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] != at_start.at(slot)) {
        carried.insert(slot);
        builder_.assign_before(back, at_start.at(slot), slots[slot]);
      }
    }
    return carried.size() == known;
  };
  while (!try_emitting(attempt)) {
  }
}

}  // namespace warpglass::raytracer
