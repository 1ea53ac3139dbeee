"""Compiles what a page needs at once, as a first click must not stall the server for seconds."""

from kheplab.control.controller import Controller
from kheplab.control.evaluation import evaluate
from kheplab.control.incidents import incidents
from kheplab.control.together import LiveRun
from kheplab.desk.digit_pad import shipped_reader
from kheplab.desk.driving import Hand
from kheplab.lab.catalogue import load_world
from kheplab.lab.recipe import teach
from kheplab.robot.body import Readings


def rehearse() -> None:
    taught, world = teach(), load_world()
    teams: list[list[Controller]] = [[taught.controller], [taught.controller, Hand(1)]]
    for controllers in teams:
        live = LiveRun(controllers, world, seed=1)
        live.advance(100)
    taught.controller(Readings(*(side[0] for side in live.readings)))
    evaluate(taught.controller, world, runs=2, steps=1, threads=1)
    taught.situations.contradictions()
    incidents(live.trace())
    shipped_reader().read([0] * 15)
