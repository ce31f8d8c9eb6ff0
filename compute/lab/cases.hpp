#pragma once

#include <string>
#include <vector>

#include "compute/lab/measure/workbench.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// A question that someone asked about their slow GPU program, and the measurements that answer it.
struct CaseType {
  const char* name;
  const char* question;
  void (*measure)(Workbench&, Case&);
};

const std::vector<CaseType>& case_types();
std::vector<std::string> case_names();

/// Null for an unknown name. Letter case does not matter.
const CaseType* find_case_type(std::string_view name);

Case run_case(const CaseType& type, Workbench& bench);

/// A report with this computer's devices and limits, and no cases yet.
Report begin_report(Workbench& bench);

}  // namespace warpglass::lab
