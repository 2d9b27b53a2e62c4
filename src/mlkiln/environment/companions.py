"""Keeps to the limits between packages that their metadata omits."""

from mlkiln.environment.constraints import Packages, implied_constraints
from mlkiln.environment.question import Question
from mlkiln.environment.request import Request


class Companions:
    def __init__(self, request: Request, question: Question) -> None:
        self._request = request
        self._question = question

    def agree(self, packages: Packages) -> bool:
        """Change the question where this answer breaks such a limit, and return whether it did."""
        count = len(self._question.constraints)
        for constraint in implied_constraints(packages):
            if not constraint.is_met_by(packages):
                self._question.add(constraint)
        return len(self._question.constraints) > count
