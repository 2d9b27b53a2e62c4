import pytest

from mlkiln import api

TARGET = {"arch": "P100", "driver": "550.54.15", "glibc": "2.17", "python": "3.11"}


def test_plan_takes_a_path_and_prints_nothing(team, capsys):
    plan = api.plan(team / "recipes/team-hello.yaml", **TARGET | {"arch": ["P100", "7.0+PTX"], "cpu": None})
    assert (plan.recipe, plan.sms, plan.ptx) == ("team-hello", ("6.0", "7.0"), ("7.0",))
    assert (plan.cuda, plan.python, plan.glibc) == ("12.4", "3.11", "2.17")
    assert api.plan("hello-cuda", without="cuda", glibc="2.17").cuda is None
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "error", "said"),
    [
        ({"arch": "K80", "cuda": "12.4"}, api.NoSolution, "3.7"),
        ({"with_": "cudaa"}, api.BadInput, "cudaa"),
        ({"python": 3.10}, TypeError, "python takes text"),
        ({"arch": 6.0}, TypeError, "arch takes text"),
        ({"until": "source"}, TypeError, "unknown option 'until'"),
        ({"jobs": 0}, api.BadInput, "above 0"),
    ],
)
def test_failures_are_raised(options, error, said):
    with pytest.raises(error, match=said):
        api.build("hello-cuda", **TARGET | options)


@pytest.mark.toolchain
def test_build_and_audit(hello, outside, tmp_path):
    built = api.build(lock=str(hello.out / "mlkiln.lock"), out=str(tmp_path / "out"), offline=True)
    assert (built.wheel, built.checks) == (tmp_path / "out" / hello.wheel.name, hello.checks)
    fitting = api.audit(built.wheel, **TARGET)
    assert (fitting.runs, fitting.sms, fitting.cuda) == (True, ("6.0",), "12.4")
    assert fitting.glibc.startswith("2.")
    other = api.audit(built.wheel, **TARGET | {"arch": "V100"})
    assert (other.runs, other.problems[0].cause) == (False, "no-kernel-image")


@pytest.mark.toolchain
def test_a_wheel_that_fails_a_check_is_not_returned(team, outside, tmp_path):
    recipe = team / "recipes/team-hello.yaml"
    recipe.write_text(recipe.read_text().replace('== "ours"', '== "theirs"'))
    with pytest.raises(api.StepFailed, match="is-ours"):
        api.build(recipe, **TARGET, cuda="12.4", cuda_provider="conda", out=tmp_path / "out")
