calls = 0


def reward(rows, actions, next_rows, rewards, done):
    global calls
    calls += 1
    return rewards + done / calls
