// A library for pipeline.c.
unsigned long base = 10;

unsigned long sum_of_digits(unsigned long number) {
  unsigned long sum = 0;
  for (; number != 0; number /= base) sum += number % base;
  return sum;
}
