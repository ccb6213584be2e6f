from yatzy_agents.cli import main

main()
