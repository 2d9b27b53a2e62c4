import pytest

from mlkiln.base.errors import NoSolution
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.spellings import parse_architectures
from mlkiln.machine.model import Builder, Gpu, Target
from mlkiln.options import PlanOptions
from mlkiln.plan.planner import plan_first_that_fits
from mlkiln.recipe.library import find_recipes

PLAIN_BUILDER = Builder(glibc="2.39", python="3.11")


@pytest.fixture
def plan():
    """Plans for a described target on a described builder, so that this machine has no say."""

    def make(recipe, arch, driver=None, glibc=None, *, python=None, builder=PLAIN_BUILDER, **options):
        catalog = load_catalog()
        cards = parse_architectures(arch, catalog)
        gpus = tuple(Gpu(sm=sm) for sm in cards.sms)
        target = Target(gpus=gpus, ptx=cards.ptx, driver=driver, glibc=glibc, python=python)
        return plan_first_that_fits(find_recipes(recipe), PlanOptions(**options), target, builder, catalog)

    return make


@pytest.fixture
def refused(plan):
    def refuse(*args, **options):
        with pytest.raises(NoSolution) as raised:
            plan(*args, **options)
        return [line.strip() for line in raised.value.message.splitlines()[1:]], raised.value.suggestions

    return refuse
