"""What a report says when a learner has reached its bound on work."""

from sepset.base.budget import Budget
from sepset.results.reports import Report

USUAL_ADVICE = "mn-l1 suits such data better"
ADVICE = {
    "mn-l1": "mn-indep is quicker on such data",
    "check-faithful": "--graph with a sparser graph, or --max-depth, leaves less to check",
}


def report_bound(report: Report, budget: Budget, command: str) -> None:
    report["bounded"] = budget.reached
    if budget.reached:
        report["warnings"].append(
            f"{command} reached its bound on work: {'; '.join(budget.left_undone)}. "
            "This happens when most columns depend on each other, as the measures of one hidden "
            f"cause do. {ADVICE.get(command, USUAL_ADVICE)}. "
            "--effort 10 allows ten times the work, and --effort inf any amount."
        )
