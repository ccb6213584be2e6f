NAME = "greedy"
