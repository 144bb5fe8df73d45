from graphlib import TopologicalSorter

from cntk_env.catalog import Variant
from cntk_env.channel import recipes, steps

STACK = Variant("2.7", "3.6", "cpu")


def planned(leaving_out=()):
    graph = recipes.plan([(STACK.stack, STACK)])
    return graph, steps.order(graph, [t for t in graph if t.name not in leaving_out])


def test_each_package_is_built_once_and_tested_after_all_that_it_needs():
    graph, order = planned()
    in_turn = list(TopologicalSorter(order).static_order())
    assert sorted(str(s.target) for s in in_turn if s.builds) == sorted(map(str, graph))
    finishing = {step.target: step for step in in_turn if step.finishes}
    for target, needed in graph.items():
        assert {finishing[other] for other in needed} <= order[finishing[target]]


def test_a_build_does_not_wait_for_what_only_its_test_needs():
    _, order = planned()
    build, test = (step for step in order if step.target.name == "libcntk")
    assert (build.builds, build.finishes, order[build]) == (True, False, set())
    assert build in order[test]


def test_a_package_whose_needs_are_in_the_channel_takes_one_step():
    _, order = planned(leaving_out={"cntk-mkl-dnn", "cntk-openmpi", "cntk-opencv"})
    (step,) = (step for step in order if step.target.name == "libcntk")
    assert step.builds and step.finishes
