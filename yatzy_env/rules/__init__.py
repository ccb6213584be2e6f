"""`Rules` and the named sets, the dice, the actions, and the one transition of a card."""

from yatzy_env.rules.rule_set import DEFAULT, NAMED, Rules, RulesLike

__all__ = ["DEFAULT", "NAMED", "Rules", "RulesLike"]
