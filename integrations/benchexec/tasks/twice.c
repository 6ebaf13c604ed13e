// One path frees the block twice.
extern void* malloc(__SIZE_TYPE__ size);
extern void free(void* block);
extern int __VERIFIER_nondet_int(void);

int main(void) {
  char* block = malloc(8);
  if (__VERIFIER_nondet_int() == 7) free(block);
  free(block);
  return 0;
}
