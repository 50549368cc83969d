// What the programs that are compared with MPICH share.
#pragma once

#include <mpi.h>

#include <cstdio>
#include <numeric>
#include <vector>

using Numbers = std::vector<int>;

static int rank, ranks;
static const MPI_Comm world = MPI_COMM_WORLD;

static void show(const char* name, const Numbers& numbers) {
  unsigned hash = 0;
  for (const int number : numbers) hash = hash * 31 + number;
  std::printf("%d %s %zu %u\n", rank, name, numbers.size(), hash);
}

static Numbers own(int count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1000 * rank + 1);
  return numbers;
}

[[maybe_unused]] static void start() {
  MPI_Init(nullptr, nullptr);
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // the ranks share the stream
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
}
