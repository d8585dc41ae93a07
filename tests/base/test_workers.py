import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest

from drivers.project import posix_only

pytestmark = posix_only

SETUP = """
import os, signal, time
from agent_notes.base import workers
from agent_notes.base.errors import BadFile
parent = os.getpid()
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits it as ignored.
"""


@pytest.mark.parametrize("failure", ["os._exit(1)", "raise BadFile('a.md', 'is bad')"])
def test_a_job_that_fails_in_a_worker_is_done_by_the_parent(empty, failure):
    script = f"""{SETUP}
def job():
    if os.getpid() != parent:
        {failure}
    return "by the parent"
print(list(workers.run([int, job, str], 2)))
"""
    done = empty.run(sys.executable, "-c", script)
    assert (done.stdout, done.stderr) == ("[0, 'by the parent', '']\n", "")


@pytest.mark.parametrize("is_interrupt", [False, True])
def test_workers_end_silently_with_their_parent(is_interrupt):
    script = f"""{SETUP}
def job():
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
try:
    list(workers.run([job] * 40, 2))
except KeyboardInterrupt:
    pass
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as parent:
        started = [int(parent.stdout.readline()) for _ in range(2)]
        if is_interrupt:
            # Ctrl+C reaches them all. It is hardest when the parent is the first to act on it.
            parent.send_signal(signal.SIGINT)
            time.sleep(0.2)
            os.kill(started[0], signal.SIGINT)  # The pool then ends the other.
        else:
            parent.kill()
        try:
            # The pipes close only once every worker has ended.
            assert parent.communicate(timeout=30) == (b"", b"")
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)


def test_ctrl_c_does_not_cut_a_result_off(empty):
    script = f"""{SETUP}
class Result:
    def __reduce__(self):
        os.kill(os.getpid(), signal.SIGINT)
        return str, ("sent",)
print(list(workers.run([Result, Result], 2)))
"""
    assert empty.run(sys.executable, "-c", script).stdout == "['sent', 'sent']\n"


def test_work_on_all_cores_counts_each_batch_as_it_ends(empty):
    script = f"""{SETUP}
from agent_notes.base.steps import finish
heard = []
sums = finish(workers.in_batches("Adding", sum, list(range(1000))), heard.append)
print(sum(sums), len(heard), *heard[0], *heard[1], *heard[-1])
"""
    assert (
        empty.run(sys.executable, "-c", script).stdout
        == "499500 33 Adding 0 1000 Adding 32 1000 Adding 1000 1000\n"
    )
