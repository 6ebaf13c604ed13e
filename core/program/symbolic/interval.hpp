// Bounds on a term from bounds on its inputs. They settle most of a path's questions without the solver.
#pragma once

#include <functional>

#include "logic/expr.hpp"
#include "logic/truth.hpp"

namespace hector {

struct Interval {
  // A bound this far out is no bound.
  static constexpr Wide endless = Wide{1} << 124U;

  Wide low = -endless;
  Wide high = endless;

  static Interval of(const Integer& number);
  static Interval of(Width width);
  // From its magnitude alone.
  static Interval of(Expr term);

  bool is_point() const { return low == high && low > -endless && high < endless; }
  bool is_inside(const Interval& other) const;
  Interval meet(const Interval& other) const;
};

// `input` gives the bounds of an Input.
Interval interval_of(Expr term, const std::function<Interval(Expr)>& input);

// `op` is Equal or LessEqual.
Truth compare(Op op, const Interval& a, const Interval& b);

}  // namespace hector
