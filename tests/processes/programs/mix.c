unsigned long mix_divisor = 3;

__attribute__((noipa)) unsigned long divide_in_library(unsigned long value, int steps) {
  for (int step = 0; step < steps; step++) value = ~value / mix_divisor;
  return value;
}

__attribute__((noipa)) unsigned long mix(unsigned long (*callback)(unsigned long), int steps) {
  return divide_in_library(callback(1), steps) + divide_in_library(2, steps);
}
