#include "core/report/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

namespace hector {
namespace {

std::string datum_text(const Datum& datum) {
  if (const auto* number = std::get_if<Integer>(&datum)) return number->to_string();
  const ObjectId object = std::get<ObjectId>(datum);
  return object == ObjectId::Null ? "null" : fmt::format("#{}", index(object));
}

// Shows every live object, and those that are freed or null where something points to them.
class HeapDrawing {
 public:
  HeapDrawing(const Program& program, const ConcreteState& state) : state_(state) {
    for (const ObjectId id : state.heap.ids()) {
      if (state.heap[id].live) node(id);
    }
    for (const ObjectId id : state.heap.ids()) {
      if (!state.heap[id].live) continue;
      for (const Symbol* field : program.fields) add_field(id, *field);
    }
    for (const ObjectId lost : lost_objects(state)) picture.nodes[node(lost)].notes.emplace_back("lost");
    for (const Symbol* variable : program.visible_variables(program.locations[state.location()].method)) {
      if (const auto* object = std::get_if<ObjectId>(&state.read(*variable))) {
        picture.pointers.push_back({variable->name, node(*object)});
      }
    }
  }

  HeapPicture picture;

 private:
  std::size_t node(ObjectId id) {
    const auto [entry, is_new] = nodes_.try_emplace(id, picture.nodes.size());
    if (is_new) {
      picture.nodes.push_back({.name = datum_text(id), .is_null = id == ObjectId::Null});
      if (id != ObjectId::Null && !state_.heap[id].live) picture.nodes.back().notes.emplace_back("freed");
    }
    return entry->second;
  }

  void add_field(ObjectId id, const Symbol& field) {
    const Datum& datum = state_.heap[id].fields[field.slot];
    if (const auto* target = std::get_if<ObjectId>(&datum)) {
      picture.links.push_back({node(id), node(*target), field.name});
    } else {
      picture.nodes[node(id)].notes.push_back(field.name + " = " + datum_text(datum));
    }
  }

  const ConcreteState& state_;
  std::map<ObjectId, std::size_t> nodes_;
};

class Narration {
 public:
  explicit Narration(const Result& result)
      : model_(*result.model), program_(*model_.program), counterexample_(result.counterexample.value()) {}

  void tell(const std::function<void(std::size_t, const TraceStep&)>& visitor,
            const std::function<bool(std::size_t)>& wanted) {
    std::size_t position = 0;
    const auto advance = [&](const ConcreteState* state) {
      const Moment& moment = counterexample_.path[position];
      if (!wanted || wanted(position)) {
        TraceStep step = outline(moment);
        step.infeasible = counterexample_.infeasible_at == position;
        state != nullptr ? add_values(step, moment, *state) : add_facts(step, moment);
        visitor(position, step);
      }
      if (does<Call>(moment)) ++depth_;
      if (does<Return>(moment)) --depth_;
      if (state != nullptr) remember(*state);
      ++position;
    };
    if (counterexample_.grade == Grade::Confirmed) {
      // It has been replayed within the limits once.
      const Budget unlimited({std::numeric_limits<double>::infinity(), SIZE_MAX});
      replay(program_, counterexample_, unlimited, [&](const ConcreteState& state) { advance(&state); });
    } else {
      while (position < counterexample_.path.size()) advance(nullptr);
    }
  }

 private:
  template <typename Kind>
  bool does(const Moment& moment) const {
    return moment.edge && std::holds_alternative<Kind>(program_.edges[*moment.edge].action);
  }

  TraceStep outline(const Moment& moment) const {
    const MethodId method =
        moment.edge ? program_.locations[program_.edges[*moment.edge].from].method : program_.entry;
    const Range& source = moment.edge ? program_.edges[*moment.edge].source : program_.methods[method].source;
    return {.statement = moment.edge ? program_.statement_text(*moment.edge) : "start",
            .method = method,
            .file = source.source->name(),
            .line = source.source->line_of(source.begin),
            .depth = depth_,
            .location = moment.location};
  }

  void remember(const ConcreteState& state) {
    globals_ = state.globals;
    frames_.resize(state.stack.size());
    frames_.back() = state.stack.back().variables;
  }

  bool has_changed(const Symbol& variable, const ConcreteState& state) const {
    if (frames_.empty()) return true;
    if (variable.kind == Symbol::Kind::Global) return globals_[variable.slot] != state.read(variable);
    if (state.stack.size() > frames_.size())
      return variable.slot < program_.method_at(state.location()).arity;
    return frames_[state.stack.size() - 1][variable.slot] != state.read(variable);
  }

  void add_values(TraceStep& step, const Moment& moment, const ConcreteState& state) const {
    for (const Symbol* variable : program_.visible_variables(program_.locations[moment.location].method)) {
      step.variables.push_back(
          {variable->name, datum_text(state.read(*variable)), has_changed(*variable, state)});
    }
    const auto live = static_cast<std::size_t>(std::ranges::count_if(state.heap, &Object::live));
    if (state.heap.size() > 1 && live <= max_drawn_objects) step.heap = HeapDrawing(program_, state).picture;
    step.heap_changed = does<Allocate>(moment) || does<Free>(moment) || does<Store>(moment);
  }

  void add_facts(TraceStep& step, const Moment& moment) const {
    if (moment.state == StateId::None) return;
    for (std::size_t module = 0; module < model_.modules.size(); ++module) {
      Description description = model_.describe(moment.state, module);
      for (std::string& fact : description.facts) {
        if (std::ranges::count(step.facts, fact) == 0) step.facts.push_back(std::move(fact));
      }
      if (description.heap) step.heap = std::move(description.heap);
    }
  }

  const Model& model_;
  const Program& program_;
  const Counterexample& counterexample_;
  std::size_t depth_ = 0;
  // As they last were.
  std::vector<Datum> globals_;
  std::vector<std::vector<Datum>> frames_;
};

}  // namespace

void for_each_step(const Result& result, const std::function<void(std::size_t, const TraceStep&)>& visitor,
                   const std::function<bool(std::size_t)>& wanted) {
  if (result.counterexample) Narration(result).tell(visitor, wanted);
}

}  // namespace hector
