import sys
import time
from concurrent.futures import ThreadPoolExecutor

import sympy as sy

from shrinkproof.theory.work import at_most, backstop, spend


def rounds_within(steps, pause=0):
    done = 0
    with at_most(steps, traced=False):
        while True:
            time.sleep(pause)
            spend(10_000)
            done += 1
    return done


def runaway():
    with at_most(50_000) as allowance:
        sy.expand(sum(sy.symbols("a:z")) ** 12)
    return allowance.ran_out


def test_the_same_work_is_done_however_long_it_takes():
    assert rounds_within(100_000) == rounds_within(100_000, pause=0.01) == 10


def test_sympy_is_stopped_in_any_thread_and_the_tracer_is_put_back():
    before = sys.gettrace()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(runaway).result()
    assert runaway()
    assert sys.gettrace() is before


def test_an_outer_allowance_still_counts_after_an_inner_one_ran_out():
    with at_most(200_000) as outer:
        assert runaway()
        sy.expand(sum(sy.symbols("a:z")) ** 12)
    assert outer.ran_out


def test_the_backstop_counts_processor_time_alone():
    with backstop(0.05) as waiting:
        time.sleep(0.1)
        spend(10**6)
    with backstop(0.05) as spinning:
        while True:
            spend(1)
    assert (waiting.ran_out, spinning.ran_out) == (False, True)


def test_a_huge_power_is_charged_before_it_is_computed():
    with at_most(10**6) as allowance:
        sy.Rational(3, 2) ** 10**16
    assert allowance.ran_out
