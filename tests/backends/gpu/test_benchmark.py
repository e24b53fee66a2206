import time
from functools import partial


def test_the_run_goes_on_after_a_failure_and_ends_on_time(benchmarks, capsys):
    from benchmarks.gpu import run

    run([("a", partial(int, "x")), ("b", partial(dict, rows=1))], 100)
    run([("c", partial(time.sleep, 99)), ("d", dict)], 0.5)
    failed, passed, hung, rest = capsys.readouterr().out.splitlines()
    assert "ValueError" in failed
    assert passed == "part: b, rows: 1"
    assert "TimeoutError" in hung
    assert "1 cases left" in rest
