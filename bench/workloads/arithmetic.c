// The longest Collatz sequence.
int main(void) {
  int longest = 0;
  for (unsigned start = 1; start < 5000; start++) {
    int length = 0;
    for (unsigned n = start; n != 1; length++) {
      if (n % 2 == 0)
        n = n / 2;
      else
        n = 3 * n + 1;
    }
    if (length > longest) longest = length;
  }
  return longest;
}
