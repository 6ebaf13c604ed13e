// The sum wraps around only where `long` has 32 bits.
extern void reach_error(void);
extern unsigned __VERIFIER_nondet_uint(void);

int main(void) {
  unsigned long size = __VERIFIER_nondet_uint();
  if (size + 16 < size) reach_error();
  return 0;
}
