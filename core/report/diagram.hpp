// What to draw, before it has any geometry. The window and the web page draw the same diagrams.
//
// Each part says what it stands for, so that one selection can light it up in every view. No meaning rests on
// a tone alone: a word or an outline always goes with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/report/trace.hpp"

namespace hector {

// A place and a step, in the program and perhaps in a model. Any part may be missing.
struct Subject {
  std::optional<LocationId> location;
  StateId state = StateId::None;
  std::optional<EdgeId> edge;
  const Transition* transition = nullptr;
  std::vector<EdgeId> statement = {};  // If it is a whole statement of C: all its edges, in order.

  bool operator==(const Subject&) const = default;
  // Whether a part that stands for this lights up. The model's terms decide where both have them.
  bool is_lit_by(const Subject& selection) const;
};

Subject subject_of(const Model& model, StateId state);
Subject subject_of(const Transition& transition);
// The statement of C that the edge is part of.
Subject statement_subject(const Program& program, EdgeId edge);
// One for each step of the result's counterexample whose position is `wanted`: the step, and where it
// arrives.
std::vector<Subject> trace_subjects(const Result& result,
                                    const std::function<bool(std::size_t)>& wanted = {});

// The abstract model to show with a result. Null if there is none, as when the search for runs settled it.
std::shared_ptr<const Model> model_of(const Outcome& outcome, const Result& result);
// Why that is null, in a sentence.
std::string why_no_model(const Result& result);

// The text of the first file. Null for LLVM IR, whose statements are in what it was compiled from.
const Source* main_source(const Program& program);
// Those that the user has defined, the first file's first.
std::vector<MethodId> own_methods(const Program& program);
// What to write beside a step's line of C: the variables that it changed, then the others that it names.
// `previous` is the step before it, or null.
std::vector<TraceStep::Variable> values_at_line(const Program& program, const TraceStep& step,
                                                const TraceStep* previous);

enum class Tone : std::uint8_t { Plain, Faint, Shared, Error };
enum class Stroke : std::uint8_t { Solid, Dashed, Dotted };

struct Diagram {
  struct Line {
    std::string text;
    Tone tone = Tone::Plain;
    Subject subject;
  };
  using Lines = std::vector<Line>;

  struct Node {
    enum class Shape : std::uint8_t { Box, Round, Bare, Dot };
    Lines lines;
    Shape shape = Shape::Box;
    Tone tone = Tone::Plain;
    Stroke stroke = Stroke::Solid;
    bool doubled = false;
    Subject subject;
  };
  struct Arrow {
    std::size_t from;
    std::size_t to;
    Lines lines;
    Tone tone = Tone::Plain;
    Stroke stroke = Stroke::Solid;
    bool heavy = false;
    std::vector<StateId> folded;  // The states of a straight run that it stands for.
  };

  std::vector<Node> nodes;
  std::vector<Arrow> arrows;
  bool sideways = false;
  std::string note;  // What was left out, if anything.

  std::size_t add(Node node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }
};

// Adds `line`, broken at spaces to a width that keeps a graph compact, and cut short if it is very long.
void add_wrapped(Diagram::Lines& lines, const Diagram::Line& line);
// The same diagram with shorter lines, for a view that is taller than it is wide.
Diagram narrowed(Diagram diagram);
// The edge's statement, saying so if the edge is the one on which it fails.
std::string edge_label(const Program& program, EdgeId id);

// The control-flow graph; of a large method, the part around `focus`. For C its nodes are whole statements.
Diagram flow_diagram(const Program& program, MethodId id, std::optional<LocationId> focus = std::nullopt);
Diagram heap_diagram(const HeapPicture& heap);
// The bad-prefix automaton. Throws LimitReached if it is too large to make.
Diagram monitor_diagram(const Property& property, bool deterministic);

}  // namespace hector
