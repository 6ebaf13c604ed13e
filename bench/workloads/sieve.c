// The sieve of Eratosthenes.
enum { LIMIT = 200000 };
static int is_composite[LIMIT];

int main(void) {
  int primes = 0;
  for (int n = 2; n < LIMIT; n++) {
    if (is_composite[n]) continue;
    primes++;
    for (int multiple = 2 * n; multiple < LIMIT; multiple += n) is_composite[multiple] = 1;
  }
  return primes;
}
