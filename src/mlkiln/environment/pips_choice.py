"""Steers uv to the answer that pip would give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mlkiln.base.requirements import name_and_version
from mlkiln.base.resolution import Conflict, Edge, Resolution, Resolved
from mlkiln.environment.as_pip import asked_for_prereleases, pins_of_yanked_releases, releases_for_older_pythons
from mlkiln.environment.constraints import Constraint
from mlkiln.environment.question import Question
from mlkiln.environment.request import Request
from mlkiln.environment.review import Review, Usable


class PipsChoice:
    def __init__(self, request: Request, question: Question) -> None:
        self.takes_the_source: set[str] = set()  # packages of which pip passes over a wheel that uv offers
        self._request = request
        self._question = question
        self._index = question.index
        self._tried_pins: set[Edge] = set()
        self._for_yanked: list[str] = []  # the constraints that let a yanked release in
        self._instead: dict[str, Constraint] = {}  # for the constraints that hold only beside one release of a user
        self._usable: Usable = {}
        self._supported: set[tuple[str, str]] = set()  # releases whose Requires-Python has been looked at
        self._review: Review

    def remarks(self) -> dict[str, str]:
        return self._review.remarks()

    @property
    def edges(self) -> Sequence[Edge]:
        return self._review.answer.edges

    def _uvs_answer(self) -> Resolution:
        while True:
            try:
                return self._question.resolve(self._question.query)
            except Conflict as conflict:
                if self._admit_yanked(conflict.edges, {}) or self._prefer_pips_files(conflict.edges):
                    continue
                if not self._withdraw_preferences():
                    raise

    def _withdraw_preferences(self) -> bool:
        """Take back what was only preferred of an earlier answer, which a later rule may have ruled out."""
        question = self._question
        has_any = bool(question.only_wheels or self._for_yanked)
        if self._instead and not has_any:
            requirement, instead = self._instead.popitem()
            question.constraints.pop(requirement, None)
            question.add(instead)
            return True
        question.only_wheels.clear()
        while self._for_yanked:
            question.constraints.pop(self._for_yanked.pop(), None)
        return has_any

    def _prefer_pips_files(self, edges: Sequence[Edge]) -> bool:
        """uv may have failed on the requirements of a file in one place, where pip takes that of another."""
        if not self._request.spec.indexes:
            return False
        question = self._question
        before = question.query
        for name, version in dict.fromkeys((edge.user, edge.users_version) for edge in edges):
            if version and not self._request.direct_package(name):
                tried = Resolution({name: Resolved(name, version)}, is_of_several_places=True)
                review = Review(
                    self._request, question.query, tried, self._index, question.frameworks_files, self._usable
                )
                self._settle(review)
        return question.query != before

    def _settle(self, review: Review) -> None:
        """Have uv go by pip's own file, where another place has a different one of that name."""
        for link in review.contested_files():
            if link.file.endswith(".whl"):
                self._question.preferred[link] = None
            else:
                self._question.read_source(*name_and_version(link.file))

    def answer(self) -> dict[str, Resolved]:
        """Return the answer with the files that pip would take."""
        answer = self._uvs_answer()
        offered = answer.packages
        self._review = Review(
            self._request,
            self._question.query,
            answer,
            self._index,
            self._question.frameworks_files,
            self._usable,
        )
        packages = self._review.with_pips_files()
        self.takes_the_source |= {
            name for name, package in packages.items() if offered[name].wheels and not package.wheels
        }
        return packages

    def agree(self, packages: Mapping[str, Resolved]) -> bool:
        """Change the question where pip would not have given this answer, and return whether it did."""
        before = self._question.query
        edges = self._review.answer.edges
        of_indexes = [
            each for each in packages.values() if not each.url and (each.name, each.version) not in self._supported
        ]
        self._supported.update((package.name, package.version) for package in of_indexes)
        for constraint in releases_for_older_pythons(of_indexes, self._question.first.python, self._index):
            self._question.add(constraint)
        for constraint in self._review.passed_over():
            self._question.add(constraint)
            instead = self._review.without_its_first_user(constraint.name)
            if instead:
                self._instead[constraint.requirement] = instead
        self._question.preferred |= dict.fromkeys(self._review.overlooked_wheels())
        if self._request.spec.indexes:
            self._settle(self._review)
        self._question.prereleases_of |= asked_for_prereleases(edges, packages)
        return self._question.query != before or self._admit_yanked(edges, packages)

    def _admit_yanked(self, edges: Sequence[Edge], packages: Mapping[str, Resolved]) -> bool:
        """Pin a yanked release if that lets the package that pins it be taken. uv takes one only then."""
        for edge in pins_of_yanked_releases(edges, packages, self._index):
            if edge in self._tried_pins:
                continue
            self._tried_pins.add(edge)
            pin = f"{edge.name}=={edge.pin}"
            user = f"{edge.user}=={edge.users_version}"  # or the pin might serve a release that has no right to it
            passed_over = f"{edge.name}!={edge.pin}"  # as it was while nothing pinned it
            query = self._question.with_constraints([pin, user])
            query = replace(query, constraints=[line for line in query.constraints if line != passed_over])
            if edge.is_of_one_of(self._question.trial(query)):
                self._question.constraints.pop(passed_over, None)
                self._for_yanked += [line for line in (pin, user) if line not in self._question.constraints]
                self._question.add(
                    Constraint(pin, f"That release is yanked, but {edge.user} {edge.users_version} pins it.")
                )
                self._question.add(Constraint(user, f"It pins {edge.name} {edge.pin}, which is yanked."))
                return True
        return False
