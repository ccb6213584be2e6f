from yatzy_agents import load


class Bot:
    def act(self, rows):
        import helper

        return load(helper.NAME).act(rows)
