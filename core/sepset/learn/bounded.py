"""What a report says when a learner has reached its bound on work."""

from sepset.base.budget import Budget
from sepset.results.reports import Report

DENSE = "This happens when many columns depend on each other, as the measures of one cause do."
USUAL_ADVICE = f"{DENSE} mn-l1 suits such data better."
ADVICE = {
    "sgs": "sgs tries every set of the other columns. pc needs far fewer tests.",
    "mn-l1": f"{DENSE} mn-indep is quicker on such data.",
    "check-faithful": "--graph with a sparser graph, or --max-depth, leaves less to check.",
}


def report_bound(report: Report, budget: Budget, command: str) -> None:
    report["bounded"] = budget.reached
    if budget.reached:
        report["warnings"].append(
            f"{command} reached its bound on work: {'; '.join(budget.left_undone)}. "
            f"{ADVICE.get(command, USUAL_ADVICE)} "
            f"--effort {10 * budget.effort:g} allows ten times the work, "
            "and --effort inf any amount."
        )
