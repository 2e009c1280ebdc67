// Formulas, traces and the results of model checking, as text and as pictures.
#pragma once

#include "explore/temporal/model_checker.h"
#include "prove/exhibit.h"
#include "report/condition_text.h"
#include "report/picture.h"

namespace doppio::temporal {

std::string describe_formula(const Printer& printer, const Formulas& formulas, FormulaId formula);
// `enter`, or `enter(1)`.
std::string describe_label(const std::string& label, const std::vector<std::string>& process);
std::string describe_action(const Printer& printer, const Action& action);
// One line for each step.
std::string describe_steps(const Printer& printer, const Trace& trace);
std::string describe_traces(const Printer& printer, const Formulas& formulas, const CheckResult& result);
exhibit::Exhibits exhibits_of_traces(const Printer& printer, const Formulas& formulas, const CheckResult& result);
ReasonText describe_obstacle(const Printer& printer, const Obstacle& obstacle);
// The number of states, and the traces or the obstacle.
std::string describe_check(const Printer& printer, const Formulas& formulas, const CheckResult& result);
// The graph with the traces marked; only the traces if there are some and the graph is not small.
Picture picture_of_check(const Printer& printer, std::string title, const CheckResult& result);

}  // namespace doppio::temporal
