import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import kheplab as kl
from kheplab.control.evaluation import Evaluation, run_evaluations
from kheplab.lab.tasks import tasks

NAME = "kheplab.gym:Khepera-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", tasks())
def test_gymnasiums_own_checks_pass(task):
    check_env(gymnasium.make(NAME, task=task, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("task", tasks())
def test_an_episode_is_a_run_and_its_return_is_the_fitness(task):
    chosen = kl.load_task(task, steps=300)
    controller = kl.load_controller("light-seeking" if chosen.uses_light else "classic")
    env = gymnasium.make(NAME, task=task, steps=300, noise=False)
    senses, info = env.reset(seed=2)
    simulation = kl.Simulation(chosen.worlds[0], info["pose"], noise=False, contact=chosen.contact)
    options = {"runs": 1, "steps": 300, "seed": 0, "contact": chosen.contact, "trace": False}
    run = Evaluation(
        controller,
        chosen.worlds[0],
        weights=None,
        pose=info["pose"],
        noise=False,
        aim=chosen.aim,
        **options,
    )
    run_evaluations([run], 1, None)
    total, ended = 0, False
    while not ended:
        readings = simulation.sense()
        assert np.allclose(
            senses, np.r_[readings.proximity / 1023, 1 - readings.light / 525][: len(senses)]
        )
        speeds = controller(readings)
        simulation.step(*speeds)
        senses, reward, terminated, truncated, info = env.step(np.divide(speeds, 10))
        assert tuple(info["pose"]) == simulation.pose
        total, ended = total + reward, terminated or truncated
    assert total == pytest.approx(run.scores((1,)).merit[0])


def test_a_vector_restarts_each_robot_by_itself_and_repeats_from_its_seed():
    def history():
        envs = gymnasium.make_vec(NAME, 70, world="clutter", task="explore", steps=40)
        envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
        assert envs.reset(seed=5)[0] in envs.observation_space
        steps = [(*envs.step(np.ones((70, 2))), envs.unwrapped.poses) for _step in range(300)]
        return [np.array([step[part] for step in steps]) for part in (0, 1, 2, 3, 5)], envs

    parts, envs = history()
    _senses, rewards, crashed, timed_out, poses = parts
    assert all(map(np.array_equal, parts, history()[0], strict=True))
    assert crashed.any() and timed_out.any() and max(envs.length_queue) == 40
    assert np.allclose(rewards[crashed], -1)
    restarted, moves = (crashed | timed_out)[:-1], np.hypot(*np.diff(poses, axis=0)[..., :2].T).T
    assert not rewards[1:][restarted].any() and not (crashed | timed_out)[1:][restarted].any()
    assert moves[~restarted].max() < 6 < np.median(moves[restarted])
    assert len(np.unique(poses[1:][restarted], axis=0)) == restarted.sum()


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize(("limit", "length"), [(5, 5), (20, 9), (-1, 9)])
def test_either_kind_of_vector_ends_at_the_lower_limit(mode, limit, length):
    envs = gymnasium.make_vec(NAME, 2, mode, steps=9, max_episode_steps=limit)
    envs.reset(seed=1)
    truncated = [envs.step(np.zeros((2, 2)))[3].all() for _step in range(length)]
    assert truncated == [False] * (length - 1) + [True]


def test_a_generator_of_32_bits_gives_starts_all_over_the_world():
    envs = gymnasium.make_vec(NAME, 200, world="empty")
    envs.np_random = np.random.Generator(np.random.MT19937(1))
    envs.reset()
    assert (np.ptp(envs.poses, axis=0) > (800, 800, 6)).all()


def test_the_picture_shows_the_robot_where_it_is():
    env = gymnasium.make(NAME, world="empty", render_mode="rgb_array")
    env.reset(options={"pose": (250, 750, 0)})
    teal = (env.render() == (0x12, 0x91, 0x8A)).all(axis=-1)
    assert np.allclose(np.argwhere(teal).mean(axis=0), (300, 100), atol=3)


def test_bad_actions_are_refused():
    envs = gymnasium.make_vec(NAME, 3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros((3, 2)))
    envs.reset()
    for actions in np.zeros((2, 2)), np.full((3, 2), np.nan):
        with pytest.raises(kl.InputError):
            envs.step(actions)
