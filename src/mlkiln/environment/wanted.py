"""Adds the packages that a project may use, where that changes no other release and compiles nothing."""

from collections.abc import Sequence
from dataclasses import replace

from mlkiln.base.errors import MlkilnError
from mlkiln.base.requirements import applies, without_marker
from mlkiln.environment.constraints import Packages
from mlkiln.environment.question import Question
from mlkiln.environment.spec import NamedRequirement
from mlkiln.frameworks.library import framework_of


class Wanted:
    def __init__(self, lines: Sequence[NamedRequirement], question: Question) -> None:
        self.warnings: list[str] = []
        self._pending = [line for line in lines if applies(line.requirement, question.first.python)]
        self._question = question

    def add(self, packages: Packages) -> bool:
        lines = [line for line in self._pending if line.name not in packages]
        self._pending = []
        count = len(self._question.added)
        if lines:
            self._add_those_that_fit(lines, packages)
        return len(self._question.added) > count

    def _add_those_that_fit(self, lines: list[NamedRequirement], packages: Packages) -> None:
        if self._fit(lines, packages):
            for line in lines:
                self._question.added[without_marker(line.requirement)] = "No entry script is sure to need it."
        elif len(lines) > 1:
            self._add_those_that_fit(lines[: len(lines) // 2], packages)
            self._add_those_that_fit(lines[len(lines) // 2 :], packages)
        else:
            self.warnings.append(f"{lines[0].line}: left out, as it would change other packages or be compiled.")

    def _fit(self, lines: list[NamedRequirement], packages: Packages) -> bool:
        question = self._question
        query = question.with_constraints(
            [f"{each.name}=={each.version}" for each in packages.values() if not each.url]
        )
        wanted = [without_marker(line.requirement) for line in lines]
        try:
            answer = question.trial(replace(query, requirements=[*query.requirements, *wanted]))
            for name in answer.keys() - packages.keys():
                package = answer[name]
                if framework_of(name) or package.url:
                    return False
                if not (package.wheels or question.index.source(f"{name}=={package.version}", name).is_pure):
                    return False
        except MlkilnError:
            return False
        return bool(answer)
