// gcc inlines count into itself. With 14 as the argument, no stack has more than 14 of it.
#include <stdlib.h>

long count(int n) { return n < 2 ? 1 : count(n - 1) + count(n - 2); }

int main(int argc, char **argv) {
  volatile long sum = 0;
  for (int i = 0; i < 200000; i++) sum += count(atoi(argv[argc - 1]));
}
