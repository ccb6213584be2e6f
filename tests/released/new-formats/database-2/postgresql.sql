CREATE TABLE public.yatzy_facts (
    version integer NOT NULL,
    checked double precision NOT NULL
);
CREATE TABLE public.yatzy_games (
    id text NOT NULL,
    revision integer NOT NULL,
    open_room boolean NOT NULL,
    updated double precision NOT NULL,
    state text NOT NULL,
    room boolean DEFAULT false NOT NULL,
    unplayed boolean DEFAULT false NOT NULL,
    seen_0 double precision DEFAULT '0'::double precision NOT NULL,
    seen_1 double precision DEFAULT '0'::double precision NOT NULL
);
INSERT INTO public.yatzy_facts VALUES (2, 0);
INSERT INTO public.yatzy_games VALUES ('Uu20u87w6YjPEk8R', 3, false, 1798234635.9074273, '{"level": "easy", "id": "Uu20u87w6YjPEk8R", "revision": 3, "names": ["\u0645\u06cc\u0646\u0627", "robot@187"], "token_digests": ["0f8b7f47caf3d5b5dab636a20b7faf25d904957b386c64700ad1359f4d2a5a27"], "cards": [[-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 18, 0], [-1, -1, -1, -1, -1, -1, 25, -1, -1, -1, -1, -1, -1, 0]], "turn": 0, "dice": [3, 5, 6, 6, 6], "rolls_left": 2, "finished": false, "steps": ["0 13356 43 18", "1 22466 24 0", "1 34666 28 0", "1 25666 37 25"], "strength": 187.0, "take_backs": 1}', false, false, 0, 0);
INSERT INTO public.yatzy_games VALUES ('jaNnREQYCIJS23lg', 5, false, 1798234635.9320803, '{"level": null, "id": "jaNnREQYCIJS23lg", "revision": 5, "names": ["a", "b"], "token_digests": ["004585f9006e0cb1fee245ab209f584216f41f8b79c9f4d13b89c371f6dd3aa0", "4ab06e890aa9717c573c5a1b8d8f0051a751b8365c49c72a551b7bb83ce2acf3"], "cards": [[-1, -1, -1, -1, -1, -1, -1, -1, -1, 30, -1, -1, -1, 0], [-1, -1, -1, -1, -1, -1, -1, -1, -1, 30, -1, -1, -1, 0]], "turn": 0, "dice": [4, 5, 5, 5, 6], "rolls_left": 0, "finished": true, "steps": ["0 12346 40 30", "1 12334 40 30"], "ending": "resigned", "ended_by": 1, "rematch": "oTyDgrUdtYhzH27F", "rematch_by": 0}', true, false, 1798234636.087606, 1798234636.089047);
INSERT INTO public.yatzy_games VALUES ('oTyDgrUdtYhzH27F', 0, true, 1798234635.9315135, '{"level": null, "id": "oTyDgrUdtYhzH27F", "revision": 0, "names": ["b", "a"], "token_digests": ["4ab06e890aa9717c573c5a1b8d8f0051a751b8365c49c72a551b7bb83ce2acf3", "004585f9006e0cb1fee245ab209f584216f41f8b79c9f4d13b89c371f6dd3aa0"], "cards": [[-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 0], [-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 0]], "turn": 0, "dice": [2, 3, 3, 3, 3], "rolls_left": 2, "finished": false, "steps": []}', true, true, 1798234636.087606, 0);
ALTER TABLE ONLY public.yatzy_games
    ADD CONSTRAINT yatzy_games_pkey PRIMARY KEY (id);
CREATE INDEX yatzy_open_rooms ON public.yatzy_games USING btree (updated) WHERE open_room;
CREATE INDEX yatzy_rooms ON public.yatzy_games USING btree (updated) WHERE room;
CREATE INDEX yatzy_unplayed_games ON public.yatzy_games USING btree (updated) WHERE unplayed;
