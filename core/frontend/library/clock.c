// The clock.
#include "system.h"

MODEL long time(long* copy) {
  long now = __hector_input_long_long() & __LONG_MAX__;
  if (copy) *copy = now;
  return now;
}

// Only a signal handler could cut these short.
MODEL unsigned sleep(__attribute__((unused)) unsigned seconds) { return 0; }
MODEL int usleep(__attribute__((unused)) unsigned microseconds) { return 0; }
