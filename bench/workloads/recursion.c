static int fibonacci(int n) {
  if (n < 2) return n;
  int one_back = fibonacci(n - 1);
  int two_back = fibonacci(n - 2);
  return one_back + two_back;
}

int main(void) { return fibonacci(25); }
