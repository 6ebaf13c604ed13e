#include "core/report/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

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

// Follows a path through the states of a model. A run that was found by search has none of them. A closed
// model covers it all the same, so where only one state can be reached along its edges, that is the one.
class Tracker {
 public:
  explicit Tracker(const Model& model) : model_(model) {}

  Subject follow(const Moment& moment) {
    Subject subject{moment.location, moment.state, moment.edge};
    is_tracking_ &= (model_.closed || moment.state != StateId::None) && here_.size() <= most_candidates;
    if (!is_tracking_) return subject;
    const Action* action = moment.edge ? &model_.program->edges[*moment.edge].action : nullptr;
    const bool returns = std::get_if<Return>(action) != nullptr;
    if (std::get_if<Call>(action) != nullptr) callers_.push_back(here_);
    const Ways ways = ways_to(model_, moment, returns ? callers_.back() : here_, here_);
    if (returns) callers_.pop_back();
    here_.clear();
    for (const Transition* way : ways) here_.push_back(way->target);
    sort_unique(here_);
    if (here_.size() == 1) subject.state = here_.front();
    if (ways.size() == 1) subject.transition = ways.front();
    return subject;
  }

 private:
  const Model& model_;
  std::vector<std::vector<StateId>> callers_;
  std::vector<StateId> here_;
  bool is_tracking_ = true;
};

// Of C. Jumps and the ends of scopes are not.
bool is_in_statement(const Edge& edge) {
  return edge.source.begin != edge.source.end && edge.source.text() != "}";
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + word.size())) return true;
  }
  return false;
}

// The first of at most `most_locations` positions around `centre`.
std::size_t first_around(std::size_t centre, std::size_t total) {
  const std::size_t count = std::min(total, most_locations);
  return std::min(centre - std::min(centre, count / 2), total - count);
}

// A function of C, with a node for each statement. A statement has many edges, and its checks are written in
// it.
class StatementGraph {
 public:
  StatementGraph(const Program& program, MethodId method)
      : program_(program), method_(program.methods[method]) {
    std::map<std::pair<const Source*, std::uint32_t>, std::size_t> by_place;
    for (const LocationId location : method_.locations) {
      for (const EdgeId id : program.locations[location].outgoing) {
        const Edge& edge = program.edges[id];
        if (!is_in_statement(edge)) continue;
        const auto [entry, is_new] =
            by_place.try_emplace({edge.source.source, edge.source.begin}, statements_.size());
        if (is_new) statements_.push_back({.location = location});
        statements_[entry->second].statement.push_back(id);
        statement_of_[id] = entry->second;
      }
    }
  }

  Diagram draw(std::optional<LocationId> focus) {
    if (statements_.empty())
      return {.note = "No run from " + program_.machine->entry + " reaches a statement of this function."};
    const auto centre =
        std::ranges::count_if(statements_, [&](const Subject& each) { return each.location < focus; });
    first_ = first_around(static_cast<std::size_t>(centre), statements_.size());
    count_ = std::min(statements_.size(), most_locations);
    if (count_ < statements_.size())
      diagram_.note = fmt::format("{} of {} statements, around the selection", count_, statements_.size());
    for (std::size_t i = 0; i < count_; ++i) diagram_.add(node(statements_[first_ + i]));
    if (first_ == 0) add_arrows(diagram_.add({.shape = Shape::Dot}), next_statements(method_.start));
    for (std::size_t i = 0; i < count_; ++i) add_arrows(i, successors(first_ + i));
    return std::move(diagram_);
  }

 private:
  static constexpr std::size_t way_out = SIZE_MAX;

  Diagram::Node node(const Subject& subject) const {
    const Range& source = program_.edges[subject.statement.front()].source;
    Diagram::Node node{.lines = wrapped(fmt::format("{}: {}", source.source->line_of(source.begin),
                                                    program_.statement_text(subject.statement.front()))),
                       .subject = subject};
    std::vector<std::string> checks;
    for (const EdgeId edge : subject.statement) {
      const Location& target = program_.locations[program_.edges[edge].to];
      if (target.fault == Fault::Assertion) checks.emplace_back("assertion");
      if (target.fault == Fault::Memory || target.fault == Fault::Free) checks.emplace_back("memory");
      if (target.fault == Fault::Overflow) checks.emplace_back("overflow");
      if (target.fault == Fault::Arithmetic) checks.emplace_back("arithmetic");
      if (target.fault == Fault::Unsupported) checks.push_back("unsupported " + target.name);
    }
    sort_unique(checks);
    if (!checks.empty()) add_wrapped(node.lines, {"risks: " + joined(checks, ", "), Tone::Faint});
    return node;
  }

  // Those that a run can execute first from here.
  std::set<std::size_t> next_statements(LocationId start) const {
    std::set<std::size_t> found;
    std::set<LocationId> seen{start};
    for (std::vector<LocationId> pending{start}; !pending.empty();) {
      const Location& location = program_.locations[pending.back()];
      pending.pop_back();
      if (location.fault == Fault::End) found.insert(way_out);
      for (const EdgeId id : location.outgoing) {
        const Edge& edge = program_.edges[id];
        if (is_in_statement(edge)) {
          found.insert(statement_of_.at(id));
        } else if (std::holds_alternative<Return>(edge.action)) {
          found.insert(way_out);
        } else if (seen.insert(edge.to).second) {
          pending.push_back(edge.to);
        }
      }
    }
    return found;
  }

  std::set<std::size_t> successors(std::size_t statement) const {
    std::set<std::size_t> found;
    for (const EdgeId id : statements_[statement].statement) {
      const Edge& edge = program_.edges[id];
      if (std::holds_alternative<Return>(edge.action)) {
        found.insert(way_out);
        continue;
      }
      for (const std::size_t next : next_statements(edge.to)) {
        if (next != statement || edge.to <= edge.from) found.insert(next);
      }
    }
    return found;
  }

  void add_arrows(std::size_t from, const std::set<std::size_t>& targets) {
    for (const std::size_t target : targets) {
      if (target == way_out) {
        diagram_.arrows.push_back({from, diagram_.add({.shape = Shape::Dot})});
      } else if (target >= first_ && target < first_ + count_ && diagram_.arrows.size() < most_arrows) {
        diagram_.arrows.push_back({from, target - first_});
      } else {
        diagram_.nodes[from].stroke = Stroke::Dashed;
        if (diagram_.note.empty()) diagram_.note = "only some arrows of the dashed statements";
      }
    }
  }

  const Program& program_;
  const Method& method_;
  std::vector<Subject> statements_;  // In the order of their first locations.
  std::map<EdgeId, std::size_t> statement_of_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  Diagram diagram_;
};

}  // namespace

bool Subject::is_lit_by(const Subject& selection) const {
  if (!statement.empty() && selection.edge) return std::ranges::binary_search(statement, *selection.edge);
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

Subject statement_subject(const Program& program, EdgeId edge) {
  const Range& source = program.edges[edge].source;
  Subject subject;
  for (const LocationId location : program.method_at(program.edges[edge].from).locations) {
    for (const EdgeId id : program.locations[location].outgoing) {
      const Range& other = program.edges[id].source;
      if (other.source == source.source && other.begin == source.begin && other.end == source.end)
        subject.statement.push_back(id);
    }
  }
  subject.edge = subject.statement.front();
  subject.location = program.edges[*subject.edge].from;
  return subject;
}

std::vector<Subject> trace_subjects(const Result& result, const std::function<bool(std::size_t)>& wanted) {
  std::vector<Subject> subjects;
  if (!result.counterexample) return subjects;
  const Program& program = *result.model->program;
  const std::vector<Moment>& path = result.counterexample->path;
  const std::vector<std::size_t> told = told_moments(result);
  Tracker tracker(*result.model);
  // A step of C may end in the library or with a jump. It stands for the user's own latest statement.
  std::optional<EdgeId> latest;
  for (std::size_t moment = 0, position = 0; moment < path.size(); ++moment) {
    Subject subject = tracker.follow(path[moment]);
    if (subject.edge && (!program.machine || is_in_statement(program.edges[*subject.edge])))
      latest = subject.edge;
    if (told[position] != moment) continue;
    subject.edge = position == 0 && told.size() > 1 ? std::nullopt : latest;
    if (!wanted || wanted(position)) subjects.push_back(std::move(subject));
    ++position;
  }
  return subjects;
}

std::shared_ptr<const Model> model_of(const Outcome& outcome, const Result& result) {
  const auto is_abstract = [](const std::shared_ptr<const Model>& model) {
    return model && (model->closed || model->states.size() > 0);
  };
  if (is_abstract(result.model)) return result.model;
  if (!is_abstract(outcome.model)) return nullptr;
  if (result.verdict != Verdict::Safe) return outcome.model;
  // A model that was too coarse for the proof would seem to contradict it.
  for (const StateId state : outcome.model->states.ids()) {
    const std::optional<std::size_t> violated = outcome.model->violation(state);
    if (violated && outcome.model->properties[*violated] == result.property) return nullptr;
  }
  return outcome.model;
}

std::string why_no_model(const Result& result) {
  if (result.verdict == Verdict::Safe)
    return "This proof has no abstract model: every path of the program was followed to its end.";
  if (result.counterexample)
    return "This verdict has no abstract model: its trace was found by running the program.";
  return "The run ended before it had a model.";
}

const Source* main_source(const Program& program) {
  if (!program.machine) return program.sources.front().get();
  for (const std::shared_ptr<const Source>& source : program.sources) {
    if (source->name() == program.machine->inputs.front() && !source->text().empty()) return source.get();
  }
  return nullptr;
}

std::vector<MethodId> own_methods(const Program& program) {
  std::vector<MethodId> own;
  for (const MethodId id : program.methods.ids()) {
    const Method& method = program.methods[id];
    if (!program.machine || (!method.is_hidden && !method.source.source->text().empty())) own.push_back(id);
  }
  if (!program.machine) return own;
  const Source* first = main_source(program);
  std::ranges::stable_sort(own, {}, [&](MethodId id) {
    const Range& heading = program.methods[id].source;
    return heading.source == first ? heading.begin : UINT32_MAX;
  });
  return own;
}

std::vector<TraceStep::Variable> values_at_line(const Program& program, const TraceStep& step,
                                                const TraceStep* previous) {
  // After a call or a return, the step's own variables are those of another frame. A statement that
  // fails has no result. So these go by the values before them.
  const Location& after = program.locations[step.location];
  const bool looks_back = after.method != step.method || after.fault != Fault::None ||
                          step.statement == "}" ||
                          (step.statement.starts_with("return") && has_word(step.statement, "return"));
  std::vector<TraceStep::Variable> values;
  if (looks_back && previous == nullptr) return values;
  for (const auto& [name, value, changed] : (looks_back ? *previous : step).variables) {
    if ((changed && !looks_back) || has_word(step.statement, name))
      values.push_back({name, value, changed && !looks_back});
  }
  std::ranges::stable_partition(values, &TraceStep::Variable::changed);
  return values;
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
  if (program.machine) {
    const Method& method = program.method_at(edge.from);
    const Fault fault = program.locations[edge.to].fault;
    return (fault == Fault::None || fault == Fault::End ? "" : "fails: ") +
           (method.is_hidden ? "(in " + method.name + ")" : statement);
  }
  const bool fails = program.locations[edge.to].fault != Fault::None && !statement.starts_with("assume") &&
                     !edge.guard.is(Op::True);
  if (!fails)
    return statement.starts_with("free") && std::holds_alternative<Skip>(edge.action) ? "free(null)"
                                                                                      : statement;
  // An assertion's formula is on the edge beside this one already.
  return statement.substr(0, statement.find_first_of("( ")) + " fails";
}

Diagram flow_diagram(const Program& program, MethodId id, std::optional<LocationId> focus) {
  if (program.machine) return StatementGraph(program, id).draw(focus);
  const Method& method = program.methods[id];
  const std::size_t total = method.locations.size();
  const std::size_t count = std::min(total, most_locations);
  // Locations are in a weak topological order, so neighbours in it are mostly neighbours in the graph.
  const std::size_t centre =
      focus && program.locations[*focus].method == id ? index(*focus) - index(method.locations[0]) : 0;
  const std::size_t first = first_around(centre, total);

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
