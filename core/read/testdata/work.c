// A small program to record: two threads and a child, each in its own function.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned long sink;

static inline void mix(unsigned long i) { sink = sink * 31 + i; }

__attribute__((noinline)) void spin(unsigned long n) {
  for (unsigned long i = 0; i < n; i++) mix(i);
}

__attribute__((noinline)) void *in_thread(void *unused) {
  spin(20000000);
  return unused;
}

__attribute__((noinline)) void in_child(void) { spin(10000000); }

__attribute__((noinline)) void *keep(size_t size) { return calloc(1, size); }

int main(void) {
  pthread_t thread;
  for (int i = 0; i < 10; i++) sink += (unsigned long)keep(1 << 20);
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  pthread_create(&thread, NULL, in_thread, NULL);
  spin(20000000);
  pthread_join(thread, NULL);
  wait(NULL);
}
