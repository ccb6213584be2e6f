"""PostgreSQL as sites have it: behind a pooler, with other defaults, and on links that break."""

import asyncio
import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import wait_until
from tests.support.proxies import BreakingProxy, pgbouncer
from tests.support.server import Seat, Server, full_room
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.store.queries import Store


def with_odd_defaults(postgres):
    url = postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0")
    for setting in ("synchronous_commit = off", "default_transaction_isolation = serializable"):
        postgres.execute(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET {setting}")
    return url


@pytest.fixture(scope="module")
def url(postgres):
    return with_odd_defaults(postgres)


@pytest.fixture(scope="module")
def proxy(url):
    with pgbouncer(url) as pooled, BreakingProxy(pooled) as running:
        yield running


@pytest.fixture(scope="module")
def server(proxy):
    with Server(proxy.url, "--rate-limit", 0) as running:
        yield running


def seated(level=None):
    game = Game(level)
    game.sit("مینا")
    return game


def count_games(postgres, url):
    return postgres.execute(url, "SELECT count(*) FROM yatzy_games")[0][0]


def test_pooler__in_transaction_mode_fails_no_request(server):
    def play(_):
        seat = Seat(server, level="easy", name="مینا")
        for _ in range(9):
            seat.score_best()
        return seat.game["names"][0], len(seat.game["cards"][0]["boxes"])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(play, range(8))) == [("مینا", 9)] * 8


def test_database__made_under_the_c_locale_keeps_a_persian_name(url):
    with contextlib.closing(Store("data", url)) as store:
        asyncio.run(store.add(game := seated("easy"), 1))
        assert store.get_many([game.id])[game.id].names == ["مینا", "easy"]


def test_commit__is_flushed_whatever_the_databases_default(postgres):
    url = with_odd_defaults(postgres)
    with contextlib.closing(Store("data", url)) as store:
        postgres.execute(
            url,
            """CREATE TABLE commits (setting text);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                INSERT INTO commits VALUES (current_setting('synchronous_commit')); RETURN NULL;
            END $$;
            CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT OR UPDATE ON yatzy_games
                INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note()""",
        )
        asyncio.run(store.add(game := seated(), 1))
        asyncio.run(store.replace(game))
    assert postgres.execute(url, "SELECT * FROM commits") == [("on",), ("on",)]


@pytest.mark.parametrize("path", ["games", "rooms"])
def test_lost_reply__to_a_new_game_still_gives_its_token(server, proxy, postgres, url, path):
    before = count_games(postgres, url)
    with proxy.losing_a_reply():
        seat = Seat(server, path)
    assert (seat.get().json(), count_games(postgres, url)) == (seat.game, before + 1)


def test_lost_reply__to_a_join_keeps_the_seat_though_the_host_has_moved_since(server, proxy):
    host = Seat(server, "rooms")
    with proxy.losing_a_reply(meanwhile=host.score_best):
        guest = Seat(server, f"games/{host.game['id']}/join")
    assert (guest.look()["seat"], guest.game["step"]) == (1, 1)


def test_lost_reply__to_a_move_or_a_take_back_is_a_success(server, proxy):
    seat = Seat(server)
    with proxy.losing_a_reply():
        moved = seat.send({"keep": []}).json()
    assert (moved, moved["step"]) == (seat.look(), 1)
    with proxy.losing_a_reply():
        taken = seat.post("/take-back", revision=1).json()
    assert (taken, taken["take_backs"]) == (seat.look(), 1)


def test_lost_reply__to_an_ending_or_a_rematch_counts_once(server, proxy, postgres, url):
    host, guest = full_room(server)
    with proxy.losing_a_reply():
        assert guest.post("/resign").json()["ending"] == "resigned"
    assert 'event="resigned",kind="room"} 1.0' in server.http.get("/metrics").text
    before = count_games(postgres, url)
    with proxy.losing_a_reply():
        following = host.post("/rematch").json()
    assert (following["id"], count_games(postgres, url)) == (guest.look()["rematch"], before + 1)


def test_lost_reply__is_made_good_once_the_database_has_restarted(postgres):
    restart = threading.Timer(0.5, postgres.start)

    def go_down():
        postgres.stop()
        restart.start()

    with (
        BreakingProxy(postgres.new_database()) as proxy,
        contextlib.closing(Store("data", proxy.url)) as store,
    ):
        try:
            with proxy.losing_a_reply(meanwhile=go_down):
                assert asyncio.run(store.add(game := seated(), max_rooms=1))
        finally:
            restart.join()
        assert store.get(game.id) == game


def test_rematch__asked_by_both_at_once_stores_one_game(server, postgres, url):
    host, guest = full_room(server)
    guest.post("/resign")
    before = count_games(postgres, url)
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda seat: seat.post("/rematch").json()["id"], [host, guest] * 4))
    assert (len(ids), count_games(postgres, url)) == (1, before + 1)


def test_rooms__opened_at_once_stay_within_the_limit(postgres):
    url = with_odd_defaults(postgres)

    async def open_four(store):
        return await asyncio.gather(*(store.add(seated(), max_rooms=1) for _ in range(4)))

    with contextlib.closing(Store("data", url)) as store:
        postgres.execute(
            url,
            """CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                PERFORM pg_sleep(0.3); RETURN NULL;
            END $$;
            CREATE CONSTRAINT TRIGGER slow_commit AFTER INSERT ON yatzy_games
                INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pause()""",
        )
        assert sorted(asyncio.run(open_four(store))) == [False, False, False, True]
    assert count_games(postgres, url) == 1


def test_log__hides_an_id_that_the_database_quotes(server, postgres, url):
    seat = Seat(server)
    postgres.execute(
        url,
        f"""CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            RAISE EXCEPTION 'game % is frozen', NEW.id USING DETAIL = NEW.state;
        END $$;
        CREATE TRIGGER frozen BEFORE UPDATE ON yatzy_games
            FOR EACH ROW WHEN (NEW.id = '{seat.game["id"]}') EXECUTE FUNCTION refuse()""",
    )
    assert seat.send({"keep": []}).status_code == 503
    wait_until(lambda: "is frozen" in server.log_text())
    assert seat.game["id"] not in server.log_text()
