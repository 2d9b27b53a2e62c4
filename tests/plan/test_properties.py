"""Random requests against an oracle that reads the catalog's YAML itself and shares no code with the planner."""

import functools
import itertools
import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import yaml
from packaging.version import Version

from mlkiln.base.errors import NoSolution
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.catalog.model import load_catalog
from mlkiln.machine.model import Builder, Gpu, LocalToolkit, Target
from mlkiln.plan.fit import Request
from mlkiln.plan.resolve import resolve
from mlkiln.recipe.library import all_recipes

CUDA, HOST, LIBRARIES, PAIRS = (
    yaml.load((TOOLCHAINS / f"{name}.yaml").read_text(), yaml.BaseLoader)
    for name in ("cuda", "host", "libraries", "pairs")
)
TOOLKITS = {row["version"]: row for row in CUDA["toolkits"]}
SMS = sorted({"2.1", *(sm for row in TOOLKITS.values() for sm in row["sms"] if sm[-1].isdigit()), "9.0a", "12.0f"})
FLOORS = sorted({row[key] for row in TOOLKITS.values() for key in ("driver", "compatible_driver") if key in row})
# Each floor, a driver just below it, and one well above it in its branch.
DRIVERS = [each for floor in FLOORS for each in (floor, f"{floor[:3]}.1", f"{floor[:3]}.256.02")]
GLIBCS = ["2.12", "2.17", "2.17", "2.17", "2.26", "2.27", "2.28", "2.31", "2.35", "2.39"]

version = functools.cache(Version)


@functools.cache
def matches(value, clauses):
    for sign, bound in re.findall(r"([<>=!]*)\s*([\d.]+)", clauses):
        same = f"{value}.0.0.".startswith(f"{bound}.")
        below, above = not same and version(value) < version(bound), not same and version(value) > version(bound)
        if not {"": same, "==": same, "!=": not same, "<": below, "<=": not above, ">": above, ">=": not below}[sign]:
            return False
    return True


@dataclass(frozen=True)
class Case:
    recipe: object
    sms: tuple
    driver: str | None
    glibc: str
    libraries: tuple
    pin: str
    provider: str | None
    local: str | None
    debian: bool

    @property
    def numbers(self):
        return [sm.rstrip("af") for sm in self.sms]

    @property
    def real_driver(self):
        """Kepler ends with branch 470, and Maxwell to Volta with 580."""
        oldest = min(map(float, self.numbers))
        last = "470.999" if 3 <= oldest < 5 else "580.999" if 5 <= oldest < 7.5 else "9999"
        return min(version(self.driver or last), version(last))

    def native(self, cuda):
        return self.real_driver >= version(TOOLKITS[cuda].get("driver", "99999"))

    def providers(self, cuda):
        row = TOOLKITS[cuda]
        offers = [cuda == self.local, "conda" in row, "apt" in row and self.debian, "runfile" in row]
        return [
            name
            for name in itertools.compress(("local", "conda", "apt", "runfile"), offers)
            if self.provider in (None, name)
        ]

    def allows_toolkit(self, cuda):
        row, accepts = TOOLKITS[cuda], self.recipe.recipe.accepts
        return (
            matches(cuda, self.pin)
            and matches(cuda, accepts.cuda)
            and all(sm in row["sms"] for sm in self.sms)
            and all(matches(sm, accepts.sm) for sm in self.numbers)
            and (self.native(cuda) or self.real_driver >= version(row.get("compatible_driver", "99999")))
            and version(self.glibc) >= version(row.get("glibc", "2.17"))
            and any(matches(each, accepts.glibc) and version(each) <= version(self.glibc) for each in HOST["sysroots"])
            and bool(self.providers(cuda))
        )

    def allows_gcc(self, cuda, gcc):
        is_bad = any(matches(cuda, pair["cuda"]) and matches(gcc, pair["gcc"]) for pair in CUDA["bad_pairs"])
        is_bad &= gcc not in PAIRS["results"].get(cuda, {})
        return matches(gcc, TOOLKITS[cuda]["gcc"]) and matches(gcc, self.recipe.recipe.accepts.gcc) and not is_bad

    def releases(self, name, cuda, glibc):
        return [
            row["version"]
            for row in LIBRARIES[name]
            if matches(cuda, row["cuda"])
            and matches(row["version"], getattr(self.recipe.recipe.accepts, name))
            and all(matches(sm, row["sms"]) for sm in self.numbers)
            and version(glibc) >= version(row.get("glibc", "2.17"))
        ]

    def solutions(self):
        return [
            cuda
            for cuda in TOOLKITS
            if self.allows_toolkit(cuda)
            and any(self.allows_gcc(cuda, gcc) for gcc in HOST["gcc"])
            and all(self.releases(name, cuda, self.glibc) for name in self.libraries)
        ]

    def request(self):
        catalog = load_catalog()
        local = LocalToolkit(Path("/opt/cuda"), self.local, "", frozenset(catalog.cuda.parts))
        return Request(
            name=self.recipe.name,
            recipe=self.recipe.recipe,
            features={"cuda": True} | dict.fromkeys(self.libraries, True),
            target=Target(
                gpus=[Gpu(sm=sm) for sm in self.sms], ptx=self.sms[-1:], driver=self.driver, glibc=self.glibc
            ),
            builder=Builder(glibc="2.39", toolkits=(local,) if self.local else (), has_debian_apt=self.debian),
            catalog=catalog,
            cuda=self.pin,
            provider=self.provider,
        )


def random_cases(seed, count):
    chance = random.Random(seed)
    recipes = [loaded for loaded in all_recipes() if "cuda" in loaded.recipe.features]

    def sometimes(share, values):
        return chance.choice(values) if chance.random() < share else None

    for _ in range(count):
        recipe = chance.choice(recipes)
        yield Case(
            recipe=recipe,
            sms=tuple(chance.sample(SMS, chance.choice([1, 1, 1, 1, 2, 3]))),
            driver=sometimes(0.7, DRIVERS),
            glibc=chance.choice(GLIBCS),
            libraries=tuple(name for name in LIBRARIES if name in recipe.recipe.features and chance.random() < 0.6),
            pin=sometimes(0.15, [*TOOLKITS, "10", "11", "12", "13"]) or "",
            provider=sometimes(0.1, ["local", "conda", "apt", "runfile"]),
            local=sometimes(0.4, list(TOOLKITS)),
            debian=chance.random() < 0.5,
        )


def check_plan(case, choice):
    cuda, solutions = choice.cuda.version, case.solutions()
    assert cuda in solutions
    assert case.allows_gcc(cuda, choice.gcc)
    assert set(choice.sms) == set(case.sms)
    assert list(choice.cuda.providers) == case.providers(cuda)
    assert set(choice.libraries) == set(case.libraries)
    assert all(release in case.releases(name, cuda, choice.glibc) for name, release in choice.libraries.items())
    assert version(choice.sysroot) <= version(choice.glibc) <= version(case.glibc)
    assert version(choice.glibc) >= version(TOOLKITS[cuda].get("glibc", "2.17"))
    assert version(choice.min_driver) <= case.real_driver
    assert matches(choice.python, case.recipe.recipe.accepts.python)
    usual = [each for each in solutions if matches(each, case.recipe.recipe.prefers.toolkits)] or solutions
    assert cuda in usual
    assert bool(choice.ptx) == case.native(cuda) == any(map(case.native, usual))
    assert case.native(cuda) or any("no PTX" in warning for warning in choice.warnings)


def as_suggested(case, text):
    """The cases that a suggestion leads to; none for one that asks the user to install something."""
    if match := re.match(r"Use --cuda ([\d.]+),", text):
        return [replace(case, pin=match[1])]
    if match := re.match(r"With driver ([\d.]+) ", text):
        return [replace(case, driver=match[1])]
    if match := re.match(r"Build and run on glibc ([\d.]+) ", text):
        return [replace(case, glibc=match[1])]
    if dropped := re.findall(r"--without (\w+)", text):
        return [replace(case, libraries=tuple(name for name in case.libraries if name not in dropped))]
    if "debian_mirror" in text:
        return [replace(case, debian=True)]
    if text.startswith("Drop --cuda-provider"):
        return [replace(case, provider=None)]
    return [replace(case, sms=tuple(sms.split(";"))) for sms in re.findall(r"--arch '(.*?)'", text)]


def check_refusal(case, refusal):
    assert case.solutions() == []
    assert 2 <= len(refusal.message.splitlines()) <= 8, refusal.message
    for text in refusal.suggestions:
        changed = as_suggested(case, text)
        assert changed or text.startswith("Install all of CUDA"), text
        assert all(each.solutions() for each in changed), text


@pytest.mark.parametrize(("seed", "count"), [(1, 700), pytest.param(2, 6000, marks=pytest.mark.slow)])
def test_plans_satisfy_every_constraint_and_refusals_have_no_solution(seed, count):
    outcomes = Counter()
    for case in random_cases(seed, count):
        try:
            try:
                choice = resolve(case.request())
            except NoSolution as refusal:
                check_refusal(case, refusal)
                outcomes["refused"] += 1
            else:
                check_plan(case, choice)
                outcomes["native" if choice.ptx else "compatible"] += 1
        except AssertionError as failure:
            failure.add_note(str(replace(case, recipe=case.recipe.name)))
            raise
    assert len(outcomes) == 3
    assert min(outcomes.values()) > count / 50
