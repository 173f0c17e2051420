import sys
import weakref

from shrinkproof.theory.clock import at_most


def spin(*_):
    while True:
        pass


def test_time_running_out_inside_a_callback_is_silent_and_still_ends_the_block(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    with at_most(0.05):
        doomed = {1}
        reference = weakref.ref(doomed, spin)
        del doomed
        spin()
    assert (reference(), reported) == (None, [])
