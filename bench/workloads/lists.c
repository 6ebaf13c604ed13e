// Reverses one list again and again.
void* malloc(__SIZE_TYPE__ size);

struct node {
  struct node* next;
  int value;
};

int main(void) {
  struct node* list = 0;
  for (int i = 0; i < 500; i++) {
    struct node* added = malloc(sizeof *added);
    added->next = list;
    list = added;
  }
  for (int round = 0; round < 500; round++) {
    struct node* reversed = 0;
    while (list) {
      struct node* rest = list->next;
      list->next = reversed;
      reversed = list;
      list = rest;
    }
    list = reversed;
  }
  return 0;
}
