// Keeps a few numbers in order.
#include <assert.h>

int __VERIFIER_nondet_int(void);  // Any int.

#define ROOM 3
int shelf[ROOM];
int count;

void insert(int item) {
  if (count >= ROOM) return;
  int i = count++;
  while (i > 0 && shelf[i - 1] > item) {
    shelf[i] = shelf[i - 1];
    i--;
  }
  shelf[i] = item;
}

int main(void) {
  for (int k = 0; k < 4; k++) insert(__VERIFIER_nondet_int());
  int spread = shelf[ROOM - 1] - shelf[0];
  assert(shelf[0] <= shelf[1]);
  return spread == 0;
}
