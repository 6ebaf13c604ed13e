// A ring buffer whose index wraps one slot too late.
#include <stdlib.h>

extern int __VERIFIER_nondet_int(void);

enum { SLOTS = 3 };

struct ring {
  int next;
  int* slots;
};

static void push(struct ring* ring, int value) {
  if (ring->next > SLOTS) ring->next = 0;
  ring->slots[ring->next++] = value;
}

int main(void) {
  struct ring ring = {0, malloc(SLOTS * sizeof(int))};
  if (!ring.slots) return 1;
  while (__VERIFIER_nondet_int()) push(&ring, 7);
  free(ring.slots);
  return 0;
}
