#include "analysis/run/distinct_names.h"

#include <gmock/gmock.h>

namespace pmusim {
namespace {

using testing::ElementsAre;

TEST(DistinctNames, LoneFunctionsHaveShortNames) {
  EXPECT_THAT(distinct_function_names({{"main"}, {"_ZN3geo4areaEdd"}}), ElementsAre("main", "geo::area"));
}

TEST(DistinctNames, OverloadsKeepTheirParameters) {
  EXPECT_THAT(distinct_function_names({{"_Z3addii"}, {"_Z3adddd"}}),
              ElementsAre("add(int, int)", "add(double, double)"));
}

TEST(DistinctNames, LongSignaturesKeepTheWordThatDiffers) {
  const auto push_back = [](char type) {
    return FunctionIdentity{std::string("_ZNSt6vectorI") + type + "SaI" + type + "EE9push_backERK" + type};
  };
  EXPECT_THAT(distinct_function_names({push_back('i'), push_back('d')}),
              ElementsAre("std::vector::push_back [int]", "std::vector::push_back [double]"));
}

TEST(DistinctNames, StaticFunctionsKeepTheirFileOrElseTheirAddress) {
  EXPECT_THAT(distinct_function_names({{"step", "src/a.c"}, {"step", "src/b.c"}}),
              ElementsAre("step [a.c]", "step [b.c]"));
  EXPECT_THAT(distinct_function_names({{"step", "", ModuleAddr{0x10}}, {"step", "", ModuleAddr{0x20}}}),
              ElementsAre("step [0x10]", "step [0x20]"));
}

TEST(DistinctNames, FilesKeepOnlyTheFoldersThatDiffer) {
  const std::vector<std::string> files{"src/main.c", "src/net/util.c", "src/disk/util.c", "util.c"};
  EXPECT_EQ(distinct_file_name(files[0], files), "main.c");
  EXPECT_EQ(distinct_file_name(files[1], files), "net/util.c");
  EXPECT_EQ(distinct_file_name(files[3], files), "util.c");
}

}  // namespace
}  // namespace pmusim
