"""What follows every command: triggers run, the order is brought up to date, and the clock moves on."""

from whosup.engine import triggers, turns
from whosup.engine.draft import Draft
from whosup.engine.state import Stop, Turn


def settle(draft: Draft) -> None:
    """Go on until someone is up, something lands, or the fight waits for someone's input."""
    now = draft.now
    triggers.run(draft)
    # The triggers for a turn's start may put its owner down, and then the clock moves on again.
    while now.running and not now.up:
        if now.paused:
            now.up, now.paused = now.paused[-1], now.paused[:-1]
        if now.up or now.stop:
            return
        turns.stop_lingering(draft)
        match draft.clock.advance(draft):
            case Turn() as turn:
                turns.begin(draft, turn)
            case Stop() as stop:
                now.phase, now.stop = "turns", stop
            case wait:
                now.phase = wait.phase if wait else "turns"
                turns.refresh(draft)
                if not draft.happenings:
                    return
        triggers.run(draft)
