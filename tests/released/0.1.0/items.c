struct item {
  int count;
};
struct item *make(void);

void first(void) {
  struct item *p = make();
  p->count = 1;
}

void second(int n) {
  struct item *p = make();
  if (n > 3) p->count = n;
}

void careful(void) {
  struct item *p = make();
  if (!p) return;
  p->count = 1;
}
