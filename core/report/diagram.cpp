#include "core/report/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/report/trace.hpp"
#include "logic/spelling.hpp"

namespace hector {
namespace {

using Shape = Diagram::Node::Shape;

constexpr std::size_t line_length = 27;
constexpr std::size_t narrow_line_length = 15;
constexpr std::size_t most_lines = 5;
// Graphviz takes seconds over a graph much larger than this, and nobody can read one.
constexpr std::size_t most_locations = 120;
constexpr std::size_t most_monitor_states = 32;
constexpr std::size_t most_arrows = 300;
constexpr std::size_t most_candidates = 256;

Diagram::Lines wrapped(std::string text, Tone tone = Tone::Plain, const Subject& subject = {}) {
  Diagram::Lines lines;
  add_wrapped(lines, {std::move(text), tone, subject});
  return lines;
}

std::string guard_text(const Property& property, const Monitor::Move& move) {
  std::vector<std::string> ways;
  for (const Monitor::Cube& cube : move.guard) {
    if (cube.empty()) return "true";
    std::vector<std::string> literals;
    for (const auto [proposition, positive] : cube) {
      const std::string& text = property.propositions[proposition].text;
      const bool is_atom = text.find_first_of(" <>=&|") == std::string::npos;
      const bool stands_alone = positive && cube.size() == 1 && move.guard.size() == 1;
      if (is_atom && !positive && text.starts_with('!')) {
        literals.push_back(text.substr(1));
      } else {
        literals.push_back((positive ? "" : "!") + (is_atom || stands_alone ? text : "(" + text + ")"));
      }
    }
    ways.push_back(joined(literals, " && "));
  }
  return joined(ways, " || ");
}

using Ways = std::vector<const Transition*>;

// The transitions out of `sources` that can make the step to `moment`. A return must come through `exits`.
Ways ways_to(const Model& model, const Moment& moment, const std::vector<StateId>& sources,
             const std::vector<StateId>& exits) {
  Ways ways;
  const auto take = [&](std::span<const Transition> transitions) {
    for (const Transition& each : transitions) {
      if (each.target == StateId::None || subject_of(each).edge != moment.edge) continue;
      if (model.states[each.target].location != moment.location) continue;
      if (moment.state != StateId::None && each.target != moment.state) continue;
      if (each.exit == StateId::None || std::ranges::binary_search(exits, each.exit)) ways.push_back(&each);
    }
  };
  if (!moment.edge) take(model.initial);
  for (const StateId source : sources) take(model.transitions(source));
  return ways;
}

}  // namespace

bool Subject::is_lit_by(const Subject& selection) const {
  if (transition != nullptr && selection.transition != nullptr) return transition == selection.transition;
  if (edge) return edge == selection.edge;
  if (state != StateId::None && selection.state != StateId::None) return state == selection.state;
  return location && location == selection.location;
}

Subject subject_of(const Model& model, StateId state) { return {model.states[state].location, state}; }

Subject subject_of(const Transition& transition) {
  if (transition.kind == Transition::Kind::Start) return {.transition = &transition};
  return {.edge = transition.kind == Transition::Kind::Return ? transition.exit_edge : transition.edge,
          .transition = &transition};
}

// A run that was found by search has no states of the model. A closed model covers it all the same, so where
// only one state can be reached along its edges, that is the one.
std::vector<Subject> trace_subjects(const Result& result) {
  std::vector<Subject> subjects;
  if (!result.counterexample) return subjects;
  const Model& model = *result.model;
  std::vector<std::vector<StateId>> callers;
  std::vector<StateId> here;
  bool is_tracking = true;
  for (const Moment& moment : result.counterexample->path) {
    Subject& subject = subjects.emplace_back(Subject{moment.location, moment.state, moment.edge});
    is_tracking &= (model.closed || moment.state != StateId::None) && here.size() <= most_candidates;
    if (!is_tracking) continue;
    const Action* action = moment.edge ? &model.program->edges[*moment.edge].action : nullptr;
    const bool returns = std::get_if<Return>(action) != nullptr;
    if (std::get_if<Call>(action) != nullptr) callers.push_back(here);
    const Ways ways = ways_to(model, moment, returns ? callers.back() : here, here);
    if (returns) callers.pop_back();
    here.clear();
    for (const Transition* way : ways) here.push_back(way->target);
    sort_unique(here);
    if (here.size() == 1) subject.state = here.front();
    if (ways.size() == 1) subject.transition = ways.front();
  }
  std::size_t kept = 0;
  for (const std::size_t moment : told_moments(result)) subjects[kept++] = subjects[moment];
  subjects.resize(kept);
  return subjects;
}

void add_wrapped(Diagram::Lines& lines, const Diagram::Line& line) {
  const std::string text = printable(line.text);
  std::string_view rest = text;
  for (std::size_t count = 1; !rest.empty(); ++count) {
    std::size_t end = rest.size();
    if (end > line_length + 3) {
      end = rest.rfind(' ', line_length);
      if (end == std::string_view::npos || end < line_length / 3) {
        const std::size_t comma = rest.rfind(',', line_length);
        end = comma == std::string_view::npos || comma < line_length / 3 ? line_length : comma + 1;
      }
      while (end < rest.size() && (static_cast<unsigned char>(rest[end]) & 0xC0U) == 0x80U) ++end;
    }
    lines.push_back({(count > 1 ? "  " : "") + std::string(rest.substr(0, end)), line.tone, line.subject});
    rest.remove_prefix(std::min(rest.find_first_not_of(' ', end), rest.size()));
    if (count == most_lines && !rest.empty()) {
      lines.back().text += "…";
      return;
    }
  }
}

Diagram narrowed(Diagram diagram) {
  const auto narrow = [](Diagram::Lines& lines) {
    for (Diagram::Line& line : std::exchange(lines, {})) {
      // After the statement's name if that helps, and otherwise at a space.
      while (line.text.size() > narrow_line_length) {
        std::size_t end = line.text.find_first_of("( ", 2);
        if (end != std::string::npos && (line.text[end] != '(' || line.text[0] == ' ')) {
          const std::size_t comma = line.text.rfind(", ", narrow_line_length);
          end = comma != std::string::npos ? comma + 1 : line.text.rfind(' ', narrow_line_length);
        }
        if (end == std::string::npos || end < 2) break;
        const std::string rest = line.text.substr(end + 1);
        lines.push_back(
            {line.text.substr(0, line.text[end] == '(' ? end + 1 : end), line.tone, line.subject});
        line.text = " " + rest;
      }
      lines.push_back(std::move(line));
    }
  };
  for (Diagram::Node& node : diagram.nodes) narrow(node.lines);
  for (Diagram::Arrow& arrow : diagram.arrows) narrow(arrow.lines);
  return diagram;
}

std::string edge_label(const Program& program, EdgeId id) {
  const Edge& edge = program.edges[id];
  const std::string statement = program.statement_text(id);
  const bool fails = program.locations[edge.to].fault != Fault::None && !statement.starts_with("assume") &&
                     !edge.guard.is(Op::True);
  if (!fails)
    return statement.starts_with("free") && std::holds_alternative<Skip>(edge.action) ? "free(null)"
                                                                                      : statement;
  // An assertion's formula is on the edge beside this one already.
  return statement.substr(0, statement.find_first_of("( ")) + " fails";
}

Diagram flow_diagram(const Program& program, MethodId id, std::optional<LocationId> focus) {
  const Method& method = program.methods[id];
  const std::size_t total = method.locations.size();
  const std::size_t count = std::min(total, most_locations);
  // Locations are in a weak topological order, so neighbours in it are mostly neighbours in the graph.
  const std::size_t centre =
      focus && program.locations[*focus].method == id ? index(*focus) - index(method.locations[0]) : 0;
  const std::size_t first = std::min(centre - std::min(centre, count / 2), total - count);

  Diagram diagram;
  if (count < total) diagram.note = fmt::format("{} of {} locations, around the selection", count, total);
  std::map<LocationId, std::size_t> nodes;
  for (std::size_t i = first; i < first + count; ++i) {
    const LocationId location = method.locations[i];
    const bool is_error = program.locations[location].fault != Fault::None;
    const Tone tone = is_error ? Tone::Error : Tone::Plain;
    nodes[location] = diagram.add({.lines = wrapped(program.locations[location].name, tone),
                                   .shape = is_error ? Shape::Box : Shape::Round,
                                   .tone = tone,
                                   .subject = {location}});
  }
  if (nodes.contains(method.start))
    diagram.arrows.push_back({diagram.add({.shape = Shape::Dot}), nodes[method.start]});
  for (const auto& [location, node] : nodes) {
    for (const EdgeId edge : program.locations[location].outgoing) {
      const bool returns = std::holds_alternative<Return>(program.edges[edge].action);
      const auto target = nodes.find(program.edges[edge].to);
      if (target == nodes.end() || diagram.arrows.size() >= most_arrows) {
        diagram.nodes[node].stroke = Stroke::Dashed;
        if (diagram.note.empty()) diagram.note = "only some edges of the dashed locations";
        continue;
      }
      diagram.arrows.push_back({node, returns ? diagram.add({.shape = Shape::Dot}) : target->second,
                                wrapped(edge_label(program, edge), Tone::Plain, {.edge = edge})});
    }
  }
  return diagram;
}

Diagram heap_diagram(const HeapPicture& heap) {
  Diagram diagram{.sideways = true};
  if (heap.pointers.empty() && heap.nodes.size() == 1 && heap.nodes.front().is_null) {
    diagram.add({wrapped("no object is tracked here", Tone::Faint), Shape::Bare});
    return diagram;
  }
  for (const HeapPicture::Node& node : heap.nodes) {
    Diagram::Lines lines = wrapped(node.name);
    for (const std::string& note : node.notes) add_wrapped(lines, {note, Tone::Faint});
    diagram.add({.lines = std::move(lines),
                 .shape = node.is_null ? Shape::Bare : Shape::Round,
                 .doubled = node.summary});
  }
  std::map<std::size_t, std::vector<std::string>> pointers;
  for (const auto& [variable, to] : heap.pointers) pointers[to].push_back(variable);
  for (const auto& [to, variables] : pointers) {
    diagram.arrows.push_back(
        {diagram.add({wrapped(joined(variables, ", "), Tone::Shared), Shape::Bare}), to, {}, Tone::Shared});
  }
  for (const auto& [from, to, field, maybe] : heap.links) {
    diagram.arrows.push_back({from, to, wrapped(field), Tone::Plain, maybe ? Stroke::Dotted : Stroke::Solid});
  }
  return diagram;
}

Diagram monitor_diagram(const Property& property, bool deterministic) {
  const Monitor monitor = monitor_of(property, deterministic);
  const IdRange<MonitorState> shown(0, std::min(monitor.states.size(), most_monitor_states));
  Diagram diagram;
  if (shown.size() < monitor.states.size())
    diagram.note = fmt::format("the first {} of {} states", shown.size(), monitor.states.size());
  for (const MonitorState state : shown) {
    const bool violates = monitor.states[state].violates.has_value();
    const Tone tone = violates ? Tone::Error : Tone::Plain;
    diagram.add({.lines = wrapped(violates ? "violated" : fmt::format("q{}", index(state)), tone),
                 .shape = Shape::Round,
                 .tone = tone,
                 .doubled = violates});
  }
  diagram.arrows.push_back({diagram.add({.shape = Shape::Dot}), index(monitor.initial.front())});
  for (const MonitorState state : shown) {
    for (const Monitor::Move& move : monitor.states[state].moves) {
      if (index(move.target) < shown.size() && diagram.arrows.size() < most_arrows) {
        diagram.arrows.push_back({index(state), index(move.target), wrapped(guard_text(property, move))});
      } else {
        diagram.nodes[index(state)].stroke = Stroke::Dashed;
      }
    }
  }
  return diagram;
}

}  // namespace hector
