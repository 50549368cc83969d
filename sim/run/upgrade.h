// Brings what an earlier release stored up to the present format, as it is read. The files are never changed.
#pragma once

#include "pmu/exact/truth.h"
#include "support/json.h"

namespace pmusim {

void upgrade_record(Json& record);
void upgrade_truth(Truth& truth, unsigned ranks);

}  // namespace pmusim
