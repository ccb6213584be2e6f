import gymnasium
import minari
import pytest

from yatzy_env import action_masks


@pytest.mark.filterwarnings("ignore::UserWarning:minari")
@pytest.mark.parametrize("name", ["Yatzy-v0", "YatzyDuel-v0"])
def test_data_collector__records_the_masks(name, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    plain = gymnasium.make(f"yatzy_env:{name}", observation="position", info_keys="mask")
    env = minari.DataCollector(plain, record_infos=True)
    for seed in range(3):
        (_, info), done = env.reset(seed=seed), False
        while not done:
            _, _, done, _, info = env.step(env.action_space.sample(info["action_mask"]))
    episodes = list(env.create_dataset("yatzy/random-v0"))
    assert len(episodes) == 3
    for episode in episodes:
        assert (episode.infos["action_mask"][:-1] == action_masks(episode.observations[:-1])).all()
